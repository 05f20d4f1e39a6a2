import { setTimeout as delay } from 'node:timers/promises';
import type { Credentials } from '#lib/service';

const POLL_SECONDS = 15;
/** After an empty answer, so that an operation which does not wait cannot keep the node busy. */
const PAUSE = 10;

function holdsSomething(output: object): boolean {
  return Object.values(output).some((value) => (Array.isArray(value) ? value.length > 0 : (value ?? false) !== false));
}

/** A long poll as a stream. The first call does not wait, so that the client soon learns that it was accepted. */
export async function* repeat(
  call: (input: object, credentials: Credentials) => Promise<object>,
  input: { wait?: number },
  credentials: Credentials,
): AsyncGenerator<object[]> {
  // With one idempotency key every call would give the first answer again.
  const each = { ...credentials, key: undefined };
  for (let wait = 0; !credentials.signal?.aborted; wait = input.wait || POLL_SECONDS) {
    const found = [await call({ ...input, wait }, each)].filter(holdsSomething);
    yield found;
    if (found.length === 0) await delay(PAUSE);
  }
}
