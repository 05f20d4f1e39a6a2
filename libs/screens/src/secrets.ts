import type { Page } from 'playwright-core';

const SECRET_FIELDS = [
  'type=password',
  ...['password', 'one-time-code', 'cc-number', 'cc-csc'].map((kind) => `autocomplete*=${kind}`),
]
  .map((attribute) => `input[${attribute} i]`)
  .join();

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
export function withoutSecrets(outline: string, secrets: string[]): string {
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
