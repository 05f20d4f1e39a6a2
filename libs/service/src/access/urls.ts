import { sender, type AddressGuard, type Send } from '#lib/network';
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

/** A `fetch` for the URLs that an account has set. Only the operator's own may lead into the server's network. */
export function accountSenders(stall: number, guard: AddressGuard): (account: string) => Send {
  const [guarded, unguarded] = [sender(stall, guard), sender(stall, undefined)];
  return (account) => (account === FIRST_ACCOUNT ? unguarded : guarded);
}
