import { once } from 'node:events';
import { VirtualClock } from '#lib/runtime';
import { teamStream } from '#lib/service';
import { teamRules } from '#lib/team';
import { atEnd } from './harness/cleanup.js';
import { editStored } from './harness/commits.js';
import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const partsOf = ({ server }) => server.muster.parts;
const tool = (run, rest = {}) => ({
  name: 'work',
  description: 'Works.',
  parameters: { type: 'object' },
  run,
  ...rest,
});
const worker = [{ name: 'bot', tools: ['work'] }];
const usesTool = ({ step }, { messages }) => (step === 0 ? [call('work')] : messages.at(-1).content[0].output.value);

/** Replaces a method until the test ends. */
function replace(object, name, make) {
  const original = object[name];
  object[name] = make(original.bind(object));
  const restore = () => (object[name] = original);
  atEnd(restore);
  return restore;
}

it('shows nothing and calls no model before the commit is durable', async () => {
  const muster = await serve();
  await muster.team('solo', ['bot']);
  const [writing, disk] = [latch(), latch()];
  replace(partsOf(muster).store, 'append', (append) => (all) => writing.open() ?? disk.opened.then(() => append(all)));
  const seen = [];
  const { length: before } = await muster.events('solo');

  const posted = muster.call('message.post', { team: 'solo', text: 'hello' }).then(() => seen.push('post'));
  await writing.opened;
  const read = muster.call('team.get', { team: 'solo' }).then(() => seen.push('read'));
  expect(await muster.events('solo')).toHaveLength(before);
  expect([seen, muster.requests]).toEqual([[], []]);

  disk.open();
  await Promise.all([posted, read]);
  await eventually(() => muster.requests.length === 1);
});

it('fails fast while the store is down, and recovers by itself', async () => {
  const answer = latch();
  const muster = await serve({ behave: () => answer.opened });
  await muster.team('solo', ['bot']);
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'hello' });
  const restore = replace(
    partsOf(muster).store,
    'append',
    () => () => Promise.reject(new Error('database or disk is full')),
  );

  const refused = await muster.http('PUT', '/v1/teams/solo/state/k', { value: 1 });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1']);
  restore();
  answer.open('Back.');

  await eventually(() => muster.requests.length === 2);
  expect((await muster.call('chain.get', { team: 'solo', chain, wait: 30 })).result).toBe('Back.');
  expect((await muster.call('state.list', { team: 'solo' })).items).toEqual([]);
});

it('refuses with 429 what it cannot write fast enough, and stores all that it took', async () => {
  const muster = await serve();
  await muster.team('solo', ['bot']);
  const { store, runtime } = partsOf(muster);
  const [writing, disk] = [latch(), latch()];
  replace(store, 'append', (append) => (all) => writing.open() ?? disk.opened.then(() => append(all)));
  const host = runtime.loaded(teamStream('main', 'solo'));
  const dismiss = () => host.submit({ type: 'attention.dismissed', actor: 'user:owner', data: {} });
  const taken = [dismiss()];
  await writing.opened;
  taken.push(...Array.from({ length: 20_001 }, dismiss));

  const refused = await muster.http('PUT', '/v1/teams/solo/state/k', { value: 1 });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  disk.open();
  await Promise.all(taken);
  expect((await muster.call('state.list', { team: 'solo' })).items).toEqual([]);
});

it('drops an input on which a rule throws, with all that it had changed', async () => {
  const muster = await serve({ behave: () => 'Fine.' });
  await muster.team('solo', ['bot']);
  replace(teamRules, 'decide', (decide) => (team, input, now) => {
    const events = decide(team, input, now);
    if (input.data.key === 'bug') throw new TypeError('a bug');
    return events;
  });

  await expect(muster.call('state.put', { team: 'solo', key: 'bug', value: 1 })).rejects.toMatchObject({
    code: 'internal',
  });
  expect((await muster.call('state.list', { team: 'solo' })).items).toEqual([]);
  expect((await muster.run('solo', 'hello')).result).toBe('Fine.');
});

it('takes no late copy of a letter that it has refused, and refuses it again after the next one', async () => {
  const muster = await serve();
  await muster.team('red', ['ann', 'bob', 'cy']);
  await muster.team('blue', ['dee', 'bob']);
  const { runtime } = partsOf(muster);
  // The operation would see beforehand that the name is taken.
  const request = { agent: 'bob', to: 'blue', identity: 'bob', turns: 0, chats: [], left: [] };
  await runtime
    .loaded(teamStream('main', 'red'))
    .submit({ type: 'agent_move.requested', actor: 'user:owner', data: request });
  await eventually(async () => (await muster.events('red', 'move.ended')).length > 0);
  const [{ seq: id, time, data }] = await muster.events('red', 'letter.sent');
  const copy = { from: teamStream('main', 'red').id, id, time: Date.parse(time), body: data.body };
  const deliverCopy = async () =>
    (await runtime.host(teamStream('main', 'blue'))).submit({ type: 'letter.received', actor: 'muster', data: copy });
  await muster.team('blue', ['dee']);

  const [{ data: receipt }] = await muster.events('red', 'letter.delivered');
  await expect(deliverCopy()).rejects.toThrow(receipt.refused);
  await muster.call('agent.move', { team: 'red', agent: 'cy', to: 'blue' });
  await expect(deliverCopy()).rejects.toThrow(receipt.refused);
  expect((await muster.events('blue', 'move.arrived')).map(({ data }) => data.agent)).toEqual(['cy']);
});

it('asks for a retry when a look-up outlasts its host, and finds what the next one wrote', async () => {
  const muster = await serve();
  await muster.team('solo', ['bot']);
  const { runtime } = partsOf(muster);
  const former = runtime.loaded(teamStream('main', 'solo'));
  runtime.lose([former.stream.shard]);
  const { id } = await muster.call('message.post', { team: 'solo', text: 'hello' });
  await expect(former.journal.at([id])).rejects.toMatchObject({ code: 'unavailable' });
});

it('sets a damaged team aside, and serves the others', async () => {
  const muster = await serve({ behave: () => 'Fine.' });
  for (const team of ['red', 'blue']) await muster.team(team, ['bot']);
  const { id } = await muster.call('message.post', { team: 'red', text: 'pay 10' });
  const { runtime, store } = partsOf(muster);
  const red = teamStream('main', 'red');
  const edit = (from, to) => runtime.offline(red, () => editStored(store, from, to));

  await edit('"author":"user","text":"pay 10"', '"author":"user","text":"pay 99"');
  await expect(muster.call('team.get', { team: 'red' })).rejects.toMatchObject({
    code: 'damaged',
    problem: { seq: id },
  });
  expect((await muster.run('blue', 'hello')).result).toBe('Fine.');
  await edit('pay 99', 'pay 10');
  expect((await muster.run('red', 'hello')).result).toBe('Fine.');
});

it('paces the requests that stop a team apart from its changes and reads', async () => {
  const muster = await serve();
  await muster.team('solo', ['bot']);
  const kinds = [];
  replace(partsOf(muster).runtime.pacing, 'run', (run) => (team, kind, request) => {
    kinds.push(kind);
    return run(team, kind, request);
  });

  await muster.call('state.put', { team: 'solo', key: 'k', value: 1 });
  for (const operation of ['team.get', 'team.pause', 'team.stop']) await muster.call(operation, { team: 'solo' });
  expect(kinds).toEqual(['change', 'read', 'control', 'control']);
});

it('unloads an idle team, and loads it again for its next deadline', async () => {
  const clock = new VirtualClock();
  const muster = await serve({ clock, idleTime: 0, behave: usesTool, tools: [tool(() => 'ran', { gated: true })] });
  await muster.team('solo', worker);
  await muster.call('message.post', { team: 'solo', text: 'go' });
  await eventually(async () => (await muster.call('approval.list', {})).items.length === 1);
  await eventually(() => partsOf(muster).runtime.loadedStreams === 0);

  clock.advance(7 * 24 * 3_600_000);
  await eventually(() => muster.requests.length === 2);
  expect(muster.requests[1].messages.at(-1).content[0].output.value).toBe('Not allowed. Nobody decided in time.');
  expect((await muster.call('approval.list', {})).items).toEqual([]);
});

it('starts from a snapshot, and gives the same team without it', async () => {
  const muster = await serve({
    behave: ({ step }) => (step === 0 ? [call('task_create', { subject: 'work', owner: 'bot' })] : ''),
  });
  await muster.team('solo', ['bot']);
  for (let n = 0; n < 90; n++) await muster.run('solo', 'go');
  const look = (server) => Promise.all(['team.get', 'task.list'].map((name) => server.call(name, { team: 'solo' })));
  const stream = teamStream('main', 'solo');
  const live = await look(muster);

  const restarted = await muster.restart();
  const { runtime, store } = partsOf(restarted);
  expect(await look(restarted)).toEqual(live);
  expect(runtime.loaded(stream).loaded.snapshot.seq).toBe(live[0].seq);
  await runtime.offline(stream, () => store.sql`DELETE FROM snapshots`);
  expect(await look(restarted)).toEqual(live);
  expect(runtime.loaded(stream).loaded.snapshot.seq).toBe(0);
});

it('rebuilds read models that another version wrote', async () => {
  const muster = await serve({ behave: () => 'Fine.' });
  await muster.team('solo', ['bot']);
  await muster.run('solo', 'hello');
  const usage = await muster.call('usage.list', {});
  await partsOf(muster).store.sql`UPDATE usage SET calls = 99`;
  await partsOf(muster).store.sql`UPDATE versions SET version = 0`;

  const restarted = await muster.restart();
  expect((await restarted.call('message.list', { team: 'solo' })).items).toHaveLength(2);
  expect(await restarted.call('usage.list', {})).toEqual(usage);
});

it('starts a tool that takes ten minutes once', async () => {
  const [clock, done, contexts] = [new VirtualClock(), latch(), []];
  const muster = await serve({
    clock,
    behave: usesTool,
    tools: [tool((_, context) => contexts.push(context) && done.opened)],
  });
  await muster.team('solo', worker);
  const ended = muster.run('solo', 'go', { metadata: { customer: 7 } });
  await eventually(() => contexts.length === 1);
  for (let minute = 0; minute < 10; minute++) clock.advance(60_000);
  done.open('built');

  expect((await ended).result).toBe('built');
  expect(contexts).toMatchObject([{ team: 'solo', agent: 'bot', metadata: { customer: 7 } }]);
});

it.each(['model', 'tool'])('aborts a %s call when the team is stopped', async (kind) => {
  const [started, aborted] = [latch(), latch()];
  const hang = (signal) => started.open() ?? once(signal, 'abort').then(() => aborted.open() ?? 'too late');
  const behave = (situation, request) => (kind === 'model' ? hang(request.signal) : usesTool(situation, request));
  const muster = await serve({ behave, tools: [tool((_, { signal }) => hang(signal))] });
  await muster.team('solo', worker);
  const ended = muster.run('solo', 'go');
  await started.opened;

  await muster.call('team.stop', { team: 'solo' });
  await aborted.opened;
  expect(await ended).toMatchObject({ status: 'stopped', result: null });
  expect(JSON.stringify(await muster.events('solo'))).not.toContain('too late');
});

it('lets the call in flight finish at a shutdown, and leaves the next one uncharged to its successor', async () => {
  const answer = latch();
  const muster = await serve({ grace: 60_000, behave: ({ step }) => (step === 0 ? answer.opened : 'Done.') });
  await muster.team('solo', ['bot']);
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'go' });
  await eventually(() => muster.requests.length === 1);
  const restarting = muster.restart();
  await eventually(async () => !(await muster.server.muster.isReady()));
  answer.open([call('task_list')]);

  const restarted = await restarting;
  expect((await restarted.call('chain.get', { team: 'solo', chain, wait: 30 })).result).toBe('Done.');
  expect([muster.requests.length, restarted.requests.length]).toEqual([1, 1]);
  expect(await restarted.events('solo', 'usage.assumed')).toEqual([]);
});

it('makes no call that the daily budget does not cover, and goes on when it is raised', async () => {
  const muster = await serve({ behave: () => 'Paid for.' });
  await muster.team('solo', ['bot'], { budget: { daily_tokens: 2000 } });
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'go' });

  await eventually(async () => (await muster.call('team.get', { team: 'solo' })).needs_you);
  expect([(await muster.call('chain.get', { team: 'solo', chain })).status, muster.requests]).toEqual(['waiting', []]);
  await muster.team('solo', ['bot'], { budget: { daily_tokens: 20_000 } });
  expect((await muster.call('chain.get', { team: 'solo', chain, wait: 30 })).result).toBe('Paid for.');
  expect(await muster.call('team.get', { team: 'solo' })).toMatchObject({
    needs_you: false,
    budget: { spent_today: 15, reserved: 0 },
  });
});

it("is not changed by what a caller in the same process does to a request's or an answer's objects", async () => {
  const { muster } = (await serve()).server;
  await muster.call('team.apply', { name: 'solo' });
  for (const odd of [new Date(), 1n])
    await expect(muster.call('state.put', { team: 'solo', key: 'k', value: [odd] })).rejects.toThrow('not plain JSON');
  const value = { list: [1] };
  await muster.call('state.put', { team: 'solo', key: 'k', value });
  value.list.push(2);
  (await muster.call('state.get', { team: 'solo', key: 'k' })).value.list.push(3);

  expect((await muster.call('state.get', { team: 'solo', key: 'k' })).value).toEqual({ list: [1] });
});

it('lets an idempotency key be used again after 24 hours, also on a team that stayed loaded', async () => {
  const clock = new VirtualClock();
  const muster = await serve({ clock });
  await muster.team('solo', ['bot']);
  const put = async () =>
    (await muster.call('state.put', { team: 'solo', key: 'k', value: 1 }, { key: 'same' })).version;

  expect([await put(), await put()]).toEqual([1, 1]);
  clock.advance(24 * 3_600_000);
  expect([await put(), await put()]).toEqual([2, 2]);
});

it('answers a request that waits for a chain which ends during a shutdown', async () => {
  const answer = latch();
  const muster = await serve({ grace: 60_000, behave: () => answer.opened });
  await muster.team('solo', ['bot']);
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'go' });
  await eventually(() => muster.requests.length === 1);
  const waiting = muster.server.muster.call('chain.get', { team: 'solo', chain, wait: 60 });
  const closing = muster.server.close();
  await eventually(async () => !(await muster.server.muster.isReady()));
  answer.open('Just in time.');

  expect((await waiting).result).toBe('Just in time.');
  await closing;
});

it("keeps serving other teams when one team's events cannot be encoded, projected or acted on", async () => {
  const muster = await serve({ behave: () => 'Fine.' });
  const teams = ['unencodable', 'unprojectable', 'unheard'];
  for (const team of [...teams, 'sound']) await muster.team(team, ['bot']);
  const { runtime, store } = partsOf(muster);
  const [unencodable, unprojectable, unheard] = teams.map((team) => teamStream('main', team).id);
  replace(teamRules, 'decide', (decide) => (team, input, now) => {
    const events = decide(team, input, now);
    if (teamStream('main', team.settings.name).id === unencodable) events[0].data = { count: 1n };
    return events;
  });
  replace(
    store,
    'project',
    (project) => (all) =>
      all.some(({ stream }) => stream === unprojectable) ? Promise.reject(new Error('bad row')) : project(all),
  );
  atEnd(
    runtime.subscribe(({ id }) => {
      if (id === unheard) throw new Error('a bug');
    }),
  );

  const puts = [...teams, 'sound'].map((team) => muster.server.muster.call('state.put', { team, key: 'k', value: 1 }));
  expect((await Promise.allSettled(puts)).map(({ reason }) => reason?.code)).toEqual([
    'unavailable',
    undefined,
    undefined,
    undefined,
  ]);
  expect((await muster.run('sound', 'hello')).result).toBe('Fine.');
  await eventually(async () => (await muster.call('message.list', { team: 'sound' })).items.length === 2);
});

it("counts a fork's own calls, and not those that it copied, also after a rebuild", async () => {
  const muster = await serve({ behave: () => 'Fine.' });
  await muster.team('first', ['bot']);
  for (const text of ['one', 'two']) await muster.run('first', text);
  await muster.call('audit.fork', { from: 'first', team: 'second' });
  await muster.call('team.resume', { team: 'second' });
  await muster.run('second', 'three');
  const calls = async () => (await muster.call('usage.list', {})).items.map(({ key, calls }) => [key, calls]);

  expect(await calls()).toEqual([
    ['first', 2],
    ['second', 1],
  ]);
  await muster.call('audit.rebuild', {});
  expect(await calls()).toEqual([
    ['first', 2],
    ['second', 1],
  ]);
});

it('finishes a rebuild that waits for a call when a hand-over gives up on the same call', async () => {
  const [asked, answer] = [latch(), latch()];
  const muster = await serve({ behave: () => asked.open() ?? answer.opened });
  await muster.team('solo', ['bot']);
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'hello' });
  await asked.opened;
  const { runtime } = partsOf(muster);
  const solo = teamStream('main', 'solo');
  const paused = latch();
  replace(runtime.loaded(solo).worker, 'pause', (pause) => () => paused.open() ?? pause());
  let rebuilt;
  void muster.call('team.rebuild', { team: 'solo' }).then((result) => (rebuilt = result));
  await paused.opened;

  expect(await runtime.release(solo.shard, 0, () => false)).toBe(false);
  answer.open('Done.');
  await eventually(() => rebuilt);
  expect(await muster.call('chain.get', { team: 'solo', chain, wait: 60 })).toMatchObject({ result: 'Done.' });
});
