import { MusterClient } from '#lib/client';

const KEY = 'muster.token';

export function clientFor(token: string): MusterClient {
  return new MusterClient({ url: location.origin, token, retries: 2 });
}

export function storedToken(): string | null {
  return localStorage.getItem(KEY);
}

export const api = (): MusterClient => clientFor(storedToken() ?? '');

/** The page is loaded afresh, so that nothing of one account is left in memory for the next. */
export function signIn(token: string): void {
  localStorage.setItem(KEY, token);
  location.reload();
}

export function signOut(): void {
  localStorage.removeItem(KEY);
  sessionStorage.clear();
  location.assign('/');
}

/** The link that `muster serve` prints has the token after the #, which a browser sends to nobody. */
export function takeTokenFromLink(event?: Event): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  if (event) signIn(token);
  else localStorage.setItem(KEY, token);
}
