import { teamStream } from '#lib/service';
import { call } from './harness/mock-model.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const settings = {
  behave: ({ wake, step }) => (step === 0 && wake.text === 'Pay' ? [call('pay')] : 'Look, @user'),
  tools: [{ name: 'pay', description: 'Pays.', parameters: { type: 'object' }, gated: true, run: () => 'Paid.' }],
};

/** A team with a past, what each read says of it, and a way to start again with none of it in the read models. */
async function withPast() {
  const muster = await serve(settings);
  const { store } = muster.server.muster.parts;
  await muster.call('contact.list', {});
  await muster.team('red', ['ann', { name: 'scout', tools: ['pay'] }]);
  await muster.call('routine.create', { team: 'red', agent: 'ann', name: 'news', schedule: 'every 2h', prompt: 'Go.' });
  await muster.run('red', '@ann hello');
  await muster.call('message.post', { team: 'red', text: '@scout Pay' });
  await muster.call('bot.send', { team: 'red', agent: 'scout', text: 'Pay' });
  await eventually(async () => (await muster.call('approval.list', {})).items.length > 0);
  await eventually(async () => (await muster.events('red', 'model.answered')).length === 3);
  const before = {};
  for (const [operation, input] of READS) before[operation] = await muster.call(operation, input);
  // As a new version of the read models does, this leaves every stream active and all of its events unprojected.
  await store.sql`UPDATE versions SET version = 0`;
  return { before, restart: muster.restart };
}

const READS = [
  ['agent.find', { address: 'scout' }],
  ['contact.list', {}],
  ['approval.list', {}],
  ['inbox.list', {}],
  ['routine.overview', {}],
  ['usage.list', {}],
];

it.each([
  ['a server', {}],
  ['a short command', { passive: true }],
])('answers the first reads across teams in full, when %s starts with read models that trail', async (_, mode) => {
  const { before, restart } = await withPast();
  const muster = await restart(mode);
  const answers = READS.map(async ([operation, input]) => [
    operation,
    await muster.server.muster.call(operation, input),
  ]);
  expect(Object.fromEntries(await Promise.all(answers))).toEqual(before);
});

it('shows nothing of a team that other nodes could not yet find in the read models', async () => {
  const muster = await (await withPast()).restart();
  await muster.call('team.get', { team: 'red' });
  const { store } = muster.server.muster.parts;
  expect(await store.sql`SELECT kind FROM contacts WHERE folded = 'scout'`).toEqual([{ kind: 'bot' }]);
});

describeWith(['postgres'], 'a lease that lapses', () => {
  // Calls and errands that were due meanwhile are passed over, and only a new host takes them up.
  it('ends its hosts, even if the same node renews it at once', async () => {
    const lease = 2000;
    const env = { MUSTER_DATABASE_URL: (await startPostgres()).url, MUSTER_SECRET: 'a-secret-for-this-test' };
    const muster = await serve({ lease, env });
    const { runtime, cluster } = muster.server.muster.parts;
    const stream = teamStream('main', 'red');
    await muster.team('red', ['ann']);
    const host = await eventually(() => runtime.host(stream));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, lease + 50);
    expect(cluster.ownership.holds(stream.shard)).toBe(false);
    expect((await eventually(() => runtime.host(stream))) === host).toBe(false);
  });
});
