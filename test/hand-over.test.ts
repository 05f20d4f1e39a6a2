import { pino } from 'pino';
import { Muster } from '#lib/service';
import { atEnd } from './harness/cleanup.js';
import { startNats } from './harness/nats.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { eventually } from './harness/waiting.js';

describeWith(['postgres', 'nats-server'], 'a node that joins', () => {
  it('is handed no shards while it is still starting, and then its share, with teams that go on', async () => {
    const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
    const open = async (node, starting) => {
      const muster = await Muster.open({
        store: { url: postgres.url },
        natsUrl: nats.url,
        secret: 'a secret that both nodes have',
        token: `mst_${'a'.repeat(43)}`,
        logger: pino({ level: 'silent' }),
        env: {},
        lease: 30_000,
        node,
        starting,
      });
      atEnd(() => muster.close());
      return muster;
    };
    const first = await open('first', true);
    const held = (muster) => muster.parts.runtime.shardsHeld;
    expect(held(first)).toBe(64);
    await first.parts.cluster.started();
    const teams = Array.from({ length: 8 }, (_, n) => `team${n}`);
    for (const name of teams) await first.call('team.apply', { name, agents: [{ name: 'bot' }] });

    const second = await open('second', true);
    const expiry = async () =>
      (await postgres.query("SELECT expires_at FROM nodes WHERE name = 'first'"))[0].expires_at;
    // Each renewal follows a look at the leases, so the first node has had its chance.
    for (let looks = 0; looks < 3; looks++) {
      const before = await expiry();
      second.parts.cluster.hint('leases');
      await eventually(async () => (await expiry()) !== before);
    }
    expect([held(first), held(second)]).toEqual([64, 0]);

    await second.parts.cluster.started();
    await eventually(() => held(first) === 32 && held(second) === 32);
    await first.close();
    for (const team of teams) expect(await second.call('team.get', { team })).toMatchObject({ name: team });
  });
});
