import { ENTRY } from '../entry.js';
import type { BackEnd } from './back-end.js';

/** No sandbox: a command can do whatever the server's user can. It only starts without the server's variables. */
export function host(searchPath: string): BackEnd {
  return {
    advice: 'Commands on the host need /bin/sh.',
    launch: ({ scratch }) => ({
      argv: ENTRY,
      env: { PATH: searchPath },
      inside: { path: [], scratch, proxy: undefined },
    }),
  };
}
