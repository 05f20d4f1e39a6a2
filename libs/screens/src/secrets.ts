import type { Page } from 'playwright-core';

/** A button that shows a password makes its field a plain one, which only its name gives away. */
const NAMES = ['password', 'passwd', 'passphrase', 'passcode', 'pwd'];

const SECRET_FIELDS = [
  'type=password',
  ...NAMES.flatMap((name) => [`name*=${name}`, `id*=${name}`]),
  ...['password', 'one-time-code', 'cc-number', 'cc-csc'].map((kind) => `autocomplete*=${kind}`),
]
  .map(
    (attribute) =>
      `input[${attribute} i]:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=hidden])`,
  )
  .join();

/** In an address, where a form that is sent by GET puts it, or before the host. */
const IN_ADDRESS = new RegExp(
  `([?&][^\\s?&=]{0,64}(?:${NAMES.join('|')})[^\\s?&=]{0,64}=)[^\\s&#<>"]+|(://[^\\s/:@]{0,256}:)[^\\s/@]{1,256}(?=@)`,
  'gi',
);

/** Shorter ones are hidden only as whole words. */
const DISTINCT = 4;

/** What the page's password, code and card fields hold. */
export async function secretsOf(page: Page): Promise<string[]> {
  const values = page.frames().map((frame) =>
    frame
      .locator(SECRET_FIELDS)
      .evaluateAll((fields: { value: string }[]) => fields.map(({ value }) => value))
      // A frame that has gone meanwhile is in no outline.
      .catch((error: unknown) => (frame.isDetached() ? [] : Promise.reject(error as Error))),
  );
  return (await Promise.all(values)).flat();
}

/**
 * An outline goes into the log, and a person may have left a password in its field. It shows as the field's value and
 * in the names of the elements around it, quoted in one way or another.
 */
export function withoutSecrets(text: string, secrets: string[] = []): string {
  const outline = text.replace(IN_ADDRESS, '$1$2(hidden)');
  const spellings = secrets
    .flatMap((secret) => [secret, secret.trim().replace(/\s+/g, ' ')])
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    .flatMap((secret) => [secret, secret.replaceAll("'", "''")])
    .filter((secret) => secret.trim())
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
      return secret.length < DISTINCT ? `(?<!\\w)${literal}(?!\\w)` : literal;
    });
  if (spellings.length === 0) return outline;
  return outline.replace(
    new RegExp(`(\\[ref=\\w+\\])|${spellings.join('|')}`, 'g'),
    (_, ref?: string) => ref ?? '(hidden)',
  );
}
