import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** One Ctrl-C can arrive twice, from the terminal and from a parent such as npm. */
const ECHO = 300;

/** Fires at the first SIGINT or SIGTERM. A second one ends the process at once, which the log survives. */
export function whenInterrupted(): AbortSignal {
  const interrupted = new AbortController();
  let first: number | undefined;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      first ??= performance.now();
      if (performance.now() - first > ECHO) process.exit(128 + constants.signals[signal]);
      interrupted.abort();
    });
  }
  return interrupted.signal;
}
