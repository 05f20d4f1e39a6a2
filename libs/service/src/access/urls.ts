import { Refusal } from '#lib/rules';
import type { AccountContext } from '../handlers/context.js';
import { FIRST_ACCOUNT } from './roles.js';

/** No message repeats the URL, which may be a secret. A name is judged by the guard when it is dialled. */
export function requireUsableUrl(url: string, { parts, principal }: AccountContext, insteadOfPassword: string): void {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol !== 'https:' && parsed?.protocol !== 'http:')
    throw new Refusal('invalid', 'url must be an address that begins with https:// or http://.');
  if (parsed.username || parsed.password)
    throw new Refusal('invalid', `url cannot have a user or a password. ${insteadOfPassword}`);
  const refusal = principal.account === FIRST_ACCOUNT ? undefined : parts.models.guard.refusalOf(parsed.hostname);
  if (refusal) throw new Refusal('invalid', refusal.message);
}
