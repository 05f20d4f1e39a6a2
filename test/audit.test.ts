import { diff, ExportFile, rebuildPrompt, show, timeline, why } from '#lib/audit';
import { ModelError } from '#lib/models';
import { AWKWARD, exportLines, fileOf, newsroomAtWork } from './harness/history.js';
import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const sentences = ({ items }) => items.map(({ who, what }) => `${who} ${what}`);
const plain = (value) => JSON.parse(JSON.stringify(value));

it('tells the log in sentences, filtered and paged without a gap', async () => {
  const { muster, team, chain } = await newsroomAtWork();
  const log = (filter) => muster.call('audit.log', { team, ...filter });

  expect(sentences(await log({ type: 'mention', chain }))).toEqual([
    'user:owner woke editor',
    'editor woke researcher',
    'editor did not wake writer: no edge',
    'researcher woke writer',
  ]);
  expect(sentences(await log({ type: 'state.written,approval.*', since: '2030-01-01 09:00:05' }))).toEqual([
    'user:owner wrote notes v2 = {"checked":true}',
  ]);
  expect(sentences(await log({ type: 'mention', until: '2030-01-01T10:00:05+01:00' }))).toHaveLength(4);
  // Another agent's answer started this call, and the event itself names only the turn.
  expect(sentences(await log({ agent: 'WRITER', type: 'call' }))).toEqual(['writer called mock/model']);

  const paged = [];
  for await (const { seq } of muster.client.all('audit.log', { team, limit: 7 })) paged.push(seq);
  expect(paged).toEqual((await muster.events(team)).map(({ seq }) => seq));
  await expect(log({ type: 'mentoin' })).rejects.toThrow('Did you mean "mention"?');
  await expect(log({ since: '2030-02-30' })).rejects.toThrow("neither an event's number nor a time");
  await expect(muster.call('audit.log', { team: 'nobody' })).rejects.toMatchObject({ code: 'not_found' });
});

it('says who acted, and not who gave the approval that let them', async () => {
  const { muster, team, gate } = await newsroomAtWork();
  await muster.call('approval.decide', { team, id: gate.seq, decision: 'allow' });
  expect(sentences(await muster.call('audit.log', { team, type: 'approval.decided,state.written' })).slice(-2)).toEqual(
    [`user:owner allowed approval ${gate.seq}`, 'writer wrote draft v1 = "text"'],
  );
});

it('shows the team at any event or time, and what changed in between', async () => {
  const { muster, team, gate, chain } = await newsroomAtWork();
  const at = (point) => muster.call('audit.show', { team, at: point });

  const then = await at(gate.seq);
  expect(then).toMatchObject({
    state: [{ key: 'notes', version: 1, by: 'researcher', value: AWKWARD }],
    tasks: [{ id: 1, subject: 'Check it', status: 'pending' }],
    gates: [{ id: gate.seq, agent: 'writer', tool: 'team_state_write' }],
    chains: [{ id: chain, status: 'waiting' }],
    cooldowns: [
      { from: 'editor', to: 'researcher', until: '2030-01-01T09:01:00.000Z', deferred: 0 },
      { from: 'researcher', to: 'writer' },
    ],
  });
  expect(then.members[2].doing[0]).toMatch(`waiting for approval ${gate.seq}`);
  expect((await at(gate.seq - 1)).gates).toEqual([]);
  expect(await at('2030-01-01T09:00:09Z')).toEqual({ ...then, time: '2030-01-01T09:00:09.000Z' });
  expect(await at('2029-12-31')).toMatchObject({ name: null, seq: 0, members: [] });
  expect((await at('2030-01-02')).cooldowns).toMatchObject([{ to: 'researcher', deferred: 1 }]);
  await expect(at(9999)).rejects.toThrow(/no event 9999\. The log ends at event \d+/);

  const { changes } = await muster.call('audit.diff', { team, from: gate.seq });
  expect(changes.filter(({ section }) => ['state', 'cooldowns', 'tasks', 'gates'].includes(section))).toEqual([
    {
      section: 'state',
      name: 'notes',
      before: { version: 1, by: 'researcher', value: AWKWARD },
      after: { version: 2, by: expect.stringMatching(/^user/), value: { checked: true } },
    },
    { section: 'cooldowns', name: 'editor → researcher in main', before: { deferred: 0 }, after: { deferred: 1 } },
  ]);
  expect((await muster.call('audit.diff', { team, from: 5, to: 5 })).changes).toEqual([]);
});

it('follows causes back to the person, and names the rule that stopped a mention', async () => {
  const { muster, team, gate, mention } = await newsroomAtWork();
  const explain = (seq) => muster.call('audit.why', { team, seq });

  const { items } = await explain(gate.seq);
  expect(items[0]).toMatchObject({ type: 'message.received', actor: 'user:owner', data: { text: 'batteries' } });
  expect(items.filter(({ type }) => type === 'turn.started').map(({ who }) => who)).toEqual([
    'editor',
    'researcher',
    'writer',
  ]);
  expect(items.at(-1).seq).toBe(gate.seq);

  const [stopped, deferred] = [await mention('no_edge'), await mention('deferred')];
  const rule = { seq: stopped.seq, rule: 'edges', explanation: expect.stringMatching('editor could wake: researcher') };
  expect((await explain(stopped.seq)).rules).toMatchObject([rule]);
  expect((await explain(stopped.data.message)).rules).toMatchObject([rule]);
  expect((await explain(deferred.seq)).rules).toMatchObject([{ rule: 'limits.cooldown' }]);
});

it('traces work through a restart back to the message that began it', async () => {
  const never = latch();
  const before = await serve({ behave: () => never.opened });
  await before.team('solo', ['bot']);
  const { chain } = await before.call('message.post', { team: 'solo', text: 'hello' });
  await eventually(() => before.requests.length);
  const after = await before.restart({ behave: () => 'Hello.' });
  await after.call('chain.get', { team: 'solo', chain, wait: 60 });

  const { seq } = (await after.events('solo', 'message.posted')).at(-1);
  const types = (await after.call('audit.why', { team: 'solo', seq })).items.map(({ type }) => type);
  expect(types[0]).toBe('message.received');
  expect(types).toContain('call.abandoned');
});

it('rebuilds every request as the provider got it, also after a compaction and an edit of the soul', async () => {
  const answered = [];
  let isFull = false;
  const muster = await serve({
    behave({ purpose, wake, step }, { system, tools, messages }) {
      if (wake?.text === 'three' && step === 1 && !isFull) {
        isFull = true;
        throw new ModelError('context_full', 'Too long.');
      }
      answered.push(plain({ purpose, system, tools, messages }));
      if (purpose === 'summary') return 'They counted.';
      return step === 0 ? [call('memory_write', { name: wake.text, text: AWKWARD })] : `You said ${wake.text}`;
    },
  });
  await muster.team('solo', [{ name: 'bot', soul: 'Be terse.' }]);
  await muster.run('solo', 'one');
  await muster.run('solo', 'aside', { thread: 'other' });
  await muster.team('solo', [{ name: 'bot', soul: 'Be florid.', without: ['tasks'] }]);
  for (const text of ['two', 'three', 'four']) await muster.run('solo', text);
  await muster.team('solo', ['other']);
  await muster.team('solo', ['bot']);
  await muster.run('solo', 'five');

  const file = await ExportFile.open(fileOf(await exportLines(muster, 'solo')));
  const answers = await muster.events('solo', 'model.answered');
  expect(answers).toHaveLength(13);
  expect(answered.filter(({ purpose }) => purpose === 'summary')).toHaveLength(1);
  for (const [index, { seq }] of answers.entries()) {
    const live = await muster.call('audit.prompt', { team: 'solo', seq });
    const { purpose, system, tools, messages } = live;
    expect(plain({ purpose, system, tools, messages })).toEqual(answered[index]);
    expect(live.matches).toBe(true);
    expect(plain(await rebuildPrompt(file, seq))).toEqual(live);
  }
  const reply = (await muster.events('solo', 'message.posted')).at(-1);
  expect((await muster.call('audit.prompt', { team: 'solo', seq: reply.seq })).seq).toBe(answers.at(-1).seq);
  await expect(muster.call('audit.prompt', { team: 'solo', seq: 2 })).rejects.toThrow("is no model's answer");
});

it('says so when a rebuilt request is not the one that was sent', async () => {
  const { muster, team } = await newsroomAtWork();
  const file = await ExportFile.open(fileOf(await exportLines(muster, team)));
  const read = file.at.bind(file);
  file.at = async (seqs) => JSON.parse(JSON.stringify(await read(seqs)).replace('batteries', 'bicycles'));
  const [{ seq }] = await muster.events(team, 'model.answered');
  expect((await rebuildPrompt(file, seq)).matches).toBe(false);
});

it('answers from an export of many pages as it does live', async () => {
  const { muster, team, gate } = await newsroomAtWork();
  for (let n = 0; n < 6; n++) await muster.call('state.put', { team, key: 'big', value: `${n}é`.repeat(70_000) });
  const file = await ExportFile.open(fileOf(await exportLines(muster, team)));
  const live = async (name, input) => plain(await muster.call(name, { team, ...input }));
  const last = await file.last();

  expect(plain(await show(file, last - 2))).toEqual(await live('audit.show', { at: last - 2 }));
  expect(plain(await diff(file, 9, gate.seq))).toEqual(await live('audit.diff', { from: 9, to: gate.seq }));
  for (const seq of [gate.seq, last, last - 5])
    expect(plain(await why(file, seq))).toEqual(await live('audit.why', { seq }));
  expect(plain(await timeline(file, { after: last - 7 }))).toEqual(await live('audit.log', { after: last - 7 }));
});
