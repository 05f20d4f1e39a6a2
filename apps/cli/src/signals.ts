import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** One Ctrl-C can arrive twice, from the terminal and from a parent such as npm. */
const ECHO = 300;

/** Resolves at the first SIGINT or SIGTERM. A second one ends the process at once, which the log survives. */
export function interruption(): Promise<void> {
  let first: number | undefined;
  return new Promise((resolve) => {
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        first ??= performance.now();
        if (performance.now() - first > ECHO) process.exit(128 + constants.signals[signal]);
        resolve();
      });
    }
  });
}
