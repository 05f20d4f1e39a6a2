const WEB_PORTS = [80, 443];

/** Whether one of the patterns covers a host, given as a URL's `hostname`. */
export function isAllowed(patterns: readonly string[], hostname: string, port: number): boolean {
  return patterns.some((pattern) => {
    if (pattern === '*') return true;
    const [, name = '', only] = /^(.*?)(?::(\d+))?$/.exec(pattern.toLowerCase()) ?? [];
    const fits = name.startsWith('*.') ? hostname.endsWith(name.slice(1)) : hostname === name;
    return fits && (only === undefined ? WEB_PORTS.includes(port) : Number(only) === port);
  });
}
