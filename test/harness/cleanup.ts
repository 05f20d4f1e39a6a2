import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const steps = [];

/** Runs when the current test has ended, last registered first. */
export function atEnd(step) {
  steps.push(step);
}

afterEach(async () => {
  const errors = [];
  for (const step of steps.splice(0).reverse())
    await Promise.resolve()
      .then(step)
      .catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
});

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
  // The children of a process that was killed may write there for another moment.
  atEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}
