/** Where in a request a credential goes. Its owner says so: a team file that could would put it in a public comment. */
export interface Placement {
  /** Default: `Authorization`. */
  header?: string;
  /** What precedes it in the header. Default: `Bearer` in `Authorization`, and nothing in any other. */
  scheme?: string;
  /** A query parameter, in place of a header. */
  query?: string;
}

/** Puts the secret into a request. It takes the place of whatever had that name. */
export function sign(url: URL, headers: Headers, secret: string, placement: Placement): void {
  if (placement.query !== undefined) return url.searchParams.set(placement.query, secret);
  const { header = 'authorization' } = placement;
  const { scheme = header.toLowerCase() === 'authorization' ? 'Bearer' : '' } = placement;
  const value = scheme.toLowerCase() === 'basic' ? Buffer.from(secret).toString('base64') : secret;
  headers.set(header, `${scheme} ${value}`.trimStart());
}

/** A URL's beginning as it is stored, or undefined if this is none. A bare host means HTTPS. */
export function prefixFrom(given: string): string | undefined {
  const written = /^[a-z][\w+.-]*:\/\//i.test(given) ? given : `https://${given}`;
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /[?#*]/.test(given)) return undefined;
  return url.origin + url.pathname.replace(/(?<!\/)\/+$/, '');
}

/** Whether the URL has the scheme, host and port of one of the prefixes, and its path or one below that. */
export function isWithin(url: URL, prefixes: readonly string[] = []): boolean {
  // Some servers decode an escaped slash before they resolve the dots beside it.
  const climbs = url.pathname.split(/\/|%2f|%5c|;/i).some((part) => /^(\.|%2e){2}$/i.test(part));
  const target = `${url.origin}${url.pathname}/`;
  return prefixes.some((prefix) => prefix === url.origin || (!climbs && target.startsWith(`${prefix}/`)));
}
