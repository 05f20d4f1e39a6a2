import { setTimeout as delay } from 'node:timers/promises';

/** The first truthy value that `look` gives. An error counts as "not yet", and is reported if time runs out. */
export async function eventually(look, patience = 60_000) {
  const end = Date.now() + patience;
  for (let last; ; await delay(20)) {
    try {
      last = await look();
      if (last) return last;
    } catch (error) {
      last = error;
    }
    if (Date.now() > end) throw new Error(`Never came true: ${look}`, { cause: last });
  }
}

/** A promise that the test settles by hand. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}

/** Numbers in [0, 1) that follow from the seed. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
