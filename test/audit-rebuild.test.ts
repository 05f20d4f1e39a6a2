import { teamStream } from '#lib/service';
import { skipAudit } from './harness/audit.js';
import { editStored } from './harness/commits.js';
import { newsroomAtWork, readModelsOf } from './harness/history.js';
import { call } from './harness/mock-model.js';
import { startNats } from './harness/nats.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const READ_MODELS = ['state_versions', 'cooldowns', 'approval_gates', 'usage', 'log_index'];

async function dropReadModels({ server }) {
  for (const table of [...READ_MODELS, 'snapshots']) await server.muster.parts.store.sql`DELETE FROM ${() => table}`;
}

it('gives the same state versions, cooldowns and open gates from the log alone', async () => {
  const { muster, team, gate, chain } = await newsroomAtWork();
  const before = await readModelsOf(muster, team);
  expect([before.versions, before.cooldowns, before.gates].map(({ items }) => items.length)).toEqual([2, 2, 1]);
  await dropReadModels(muster);
  expect((await readModelsOf(muster, team)).gates.items).toEqual([]);

  const { length } = await muster.events(team);
  expect(await muster.call('audit.rebuild', {})).toMatchObject({
    events: length,
    elsewhere: 0,
    damaged: [],
    next: null,
  });
  expect(await readModelsOf(muster, team)).toEqual(before);
  await muster.call('team.rebuild', { team });
  expect(await readModelsOf(muster, team)).toEqual(before);

  await muster.call('approval.decide', { team, id: gate.seq, decision: 'allow' });
  expect(await muster.call('chain.get', { team, chain, wait: 60 })).toMatchObject({ status: 'settled' });
});

it('lets a tool that is in flight finish, and loses no work', async () => {
  const [started, slow] = [latch(), latch()];
  let runs = 0;
  const run = () => (runs++, started.open(), slow.opened);
  const muster = await serve({
    tools: [{ name: 'send', description: 'Sends.', parameters: { type: 'object' }, run }],
    behave: ({ step }) => (step === 0 ? [call('send')] : 'Sent.'),
  });
  await muster.team('solo', [{ name: 'bot', tools: ['send'] }]);
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'go' });
  await started.opened;
  const { worker } = muster.server.muster.parts.runtime.loaded(teamStream('main', 'solo'));
  const pause = worker.pause.bind(worker);
  worker.pause = () => (setImmediate(slow.open, 'ok'), pause());
  await muster.call('team.rebuild', { team: 'solo' });

  expect(await muster.call('chain.get', { team: 'solo', chain, wait: 60 })).toMatchObject({ result: 'Sent.' });
  expect((await muster.events('solo', 'tool.finished')).map(({ data }) => data.status)).toEqual(['ok']);
  expect(await muster.events('solo', 'usage.assumed')).toEqual([]);
  expect(runs).toBe(1);
});

it('does not make a call that it has handed back as unmade', async () => {
  let runs = 0;
  const muster = await serve({
    tools: [{ name: 'send', description: 'Sends.', parameters: { type: 'object' }, run: () => `Run ${++runs}.` }],
    behave: ({ step }) => (step === 0 ? [call('send')] : 'Sent.'),
  });
  await muster.team('solo', [{ name: 'bot', tools: ['send'] }]);
  const { runtime } = muster.server.muster.parts;
  const host = runtime.loaded(teamStream('main', 'solo'));
  // The team is unloaded while the start of the tool's call is on its way to disk, and its read models are slow.
  const [report, projected] = [host.report.bind(host), host.projected.bind(host)];
  host.projected = () => new Promise(setImmediate).then(projected);
  host.report = (input, blobs) => {
    report(input, blobs);
    if (input.type === 'model.answered') void runtime.offline(host.stream, async () => undefined);
  };

  const { chain } = await muster.call('message.post', { team: 'solo', text: 'go' });
  await eventually(async () => (await muster.call('chain.get', { team: 'solo', chain })).result === 'Sent.');
  expect((await muster.events('solo', 'call.abandoned')).map(({ data }) => data.reason)).toEqual(['unmade']);
  expect(runs).toBe(1);
});

it('leaves a damaged team its read models, and rebuilds the others', async () => {
  skipAudit();
  const { muster, team } = await newsroomAtWork();
  await muster.team('other', ['bot']);
  const before = await readModelsOf(muster, team);
  await editStored(muster.server.muster.parts.store, 'batteries', 'bicycles');
  const { damaged, streams } = await muster.call('audit.rebuild', {});
  expect(damaged).toEqual([expect.stringMatching(/^team newsroom: The log is damaged at event \d+/)]);
  expect(streams).toBeGreaterThan(0);
  expect((await readModelsOf(muster, team)).usage).toEqual(before.usage);
});

describeWith(['postgres', 'nats-server'], 'on two nodes', () => {
  it('reaches every team, also one that was deleted, erased or forked', async () => {
    const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
    const env = {
      MUSTER_DATABASE_URL: postgres.url,
      MUSTER_NATS_URL: nats.url,
      MUSTER_SECRET: 'a-secret-for-this-test',
    };
    const nodes = [await serve({ env, behave: () => 'Hi.' }), await serve({ env, behave: () => 'Hi.' })];
    await eventually(() => nodes.every(({ server }) => server.muster.parts.runtime.shardsHeld === 32));
    const [one, two] = nodes;
    const teams = Array.from({ length: 24 }, (_, n) => `team-${n}`);
    await Promise.all(teams.map((team) => one.team(team, ['bot']).then(() => one.run(team, 'Hello'))));
    await Promise.all(teams.map((team) => one.call('message.list', { team })));
    for (const team of teams.slice(0, 8)) await one.call('team.delete', { team });
    for (const team of teams.slice(6, 10)) await two.call('team.erase', { team });
    for (const from of teams.slice(10, 14)) await two.call('audit.fork', { from, team: `${from}-b` });
    const before = await one.call('usage.list', {});
    await dropReadModels(one);

    const first = await two.call('audit.rebuild', {});
    const second = await two.call('audit.rebuild', { after: first.next });
    expect(first.streams + second.streams).toBeGreaterThanOrEqual(28);
    expect(second.next).toBeNull();
    expect(await one.call('usage.list', {})).toEqual(before);
    expect(await one.call('audit.key', {})).toEqual(await two.call('audit.key', {}));
  });
});
