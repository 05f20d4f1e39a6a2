import type { Store } from '#lib/log';
import { Refusal, type Instant, type RequestKey } from '#lib/rules';
import { KEY_LIFETIME, keyReused } from '#lib/runtime';
import type { Sealer } from './access/sealing.js';

/** How long a request whose node has died keeps its key from being used again. A living one renews its claim. */
const UNDER_WAY = 10_000;
const RENEWAL = 2000;

/** Idempotency keys of changes that no stream logs. An answer may hold a new token, so it is stored sealed. */
export class StoredAnswers {
  constructor(
    private readonly store: Store,
    private readonly sealer: Sealer,
  ) {}

  async once(
    account: string,
    { key, digest }: RequestKey,
    now: Instant,
    change: () => Promise<object>,
  ): Promise<object> {
    const { store, sealer } = this;
    await store.sql`DELETE FROM requests WHERE expires_at <= ${now}`;
    const claimed = await store.sql`
      INSERT INTO requests VALUES (${account}, ${key}, ${digest}, NULL, ${now + UNDER_WAY}) ON CONFLICT DO NOTHING RETURNING digest`;
    if (claimed.length === 0) {
      const [first] = await store.sql<{ digest: string; sealed_answer: string | null }>`
        SELECT digest, sealed_answer FROM requests WHERE account = ${account} AND request_key = ${key}`;
      if (first && first.digest !== digest) throw keyReused(key);
      if (!first?.sealed_answer)
        throw new Refusal('unavailable', 'The first request with this key is still under way. Try again.');
      return JSON.parse(sealer.openText(first.sealed_answer, account)) as object;
    }
    const began = performance.now();
    const renewal = setInterval(() => {
      const until = now + Math.round(performance.now() - began) + UNDER_WAY;
      store.sql`
        UPDATE requests SET expires_at = ${until}
        WHERE account = ${account} AND request_key = ${key} AND sealed_answer IS NULL`.catch(() => undefined);
    }, RENEWAL);
    const answer = await Promise.resolve()
      .then(change)
      .finally(() => clearInterval(renewal))
      .catch(async (error: unknown) => {
        await store.sql`DELETE FROM requests WHERE account = ${account} AND request_key = ${key}`;
        throw error;
      });
    const sealed = sealer.sealText(JSON.stringify(answer), account);
    await store.sql`
      UPDATE requests SET sealed_answer = ${sealed}, expires_at = ${now + KEY_LIFETIME}
      WHERE account = ${account} AND request_key = ${key}`;
    return answer;
  }
}
