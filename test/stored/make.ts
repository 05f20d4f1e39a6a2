// npm run -s jest -- --testMatch '**/test/stored/make.ts'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { writeBackup } from '#lib/audit';
import { VirtualClock } from '#lib/runtime';
import { teamStream } from '#lib/service';
import { scratchFolder } from '../harness/cleanup.js';
import { AWKWARD, exportLines, MORNING } from '../harness/history.js';
import { call, GUIDE, missionsOn, playing } from '../harness/missions.js';
import { serve } from '../harness/server.js';
import { eventually } from '../harness/waiting.js';
import { CURRENT, packed, save, STORED } from './installation.js';

const team = 'desk';
const DIGEST = { team, agent: 'ann', routine: 'digest' };
const missionary = playing({ plan: GUIDE });

/** Each key is a word that a person may say to ann. */
const DEEDS = {
  research: [
    call('team_state_write', { key: 'notes', value: AWKWARD }),
    call('task_create', { subject: 'Check the figures' }),
    call('task_claim'),
    call('memory_write', { name: 'drink', text: 'green tea' }),
    call('team_chat_send', { text: '@bob look this over', end_turn: true }),
  ],
  again: [call('team_chat_send', { text: '@bob once more, and @nobody', end_turn: true })],
  relay: [call('message_agent', { to: 'ops/lee', text: 'Is the site up?' })],
  publish: [call('team_chat_send', { text: '@cy write the draft', end_turn: true })],
};

function behave(situation, request) {
  const { stream, agent, wake, step } = situation;
  if (stream === teamStream('main', 'job').id) return missionary(situation, request);
  if (step > 0) return '[SILENT]';
  if (agent === 'cy') return [call('team_state_write', { key: 'draft', value: 'The draft.' })];
  if (agent === 'ann' && wake.from === 'user' && DEEDS[wake.text]) return DEEDS[wake.text];
  return wake.reason === 'reply' ? '[SILENT]' : `${agent} has answered.`;
}

/** Something of everything, with a gate left open. */
async function furnish(muster, clock) {
  const { call: ask } = muster;
  const ending = async (posted) => ask('chain.get', { team, chain: (await posted).chain, wait: 60 });
  await ask('price.set', { name: 'mock/*', input: 1, output: 10 });
  await ask('credit.add', { amount: 25_000_000 });
  await ask('credential.set', { name: 'shop', secret: 'the-key-of-the-shop', urls: ['https://shop.example'] });
  await muster.team('ops', ['lee']);
  await muster.team(team, ['ann', 'bob', { name: 'cy', approve: ['team_state_write'] }], {
    routines: [{ name: 'digest', agent: 'ann', schedule: 'every hour', prompt: 'Sum up.' }],
    rooms: [{ name: 'den', members: ['bob', 'ops/lee'] }],
  });

  await muster.run(team, 'research', { attachments: [{ name: 'brief.txt', data: btoa('Keep it short.') }] });
  await ask('state.put', { team, key: 'notes', value: { checked: true } });
  const deferred = ask('message.post', { team, text: 'again' });
  await eventually(async () =>
    (await muster.events(team, 'mention.recorded')).some(({ data }) => data.outcome === 'deferred'),
  );
  clock.advance(3_600_000);
  await ending(deferred);
  await eventually(async () => (await ask('routine.history', DIGEST)).items.length > 0);
  await ending(ask('room.post', { team, room: 'den', text: 'Ideas?' }));
  await ending(ask('bot.send', { team, agent: 'ann', text: 'relay' }));

  expect(await missionsOn(muster).mission({ goal: 'A guide.' })).toMatchObject({ status: 'done' });
  await ask('message.post', { team, text: 'publish' });
  await eventually(async () => (await ask('approval.list', {})).items[0]);
  // What the teams have borrowed goes back, and after that nothing happens by itself.
  await eventually(async () => (clock.advance(1000), (await ask('credit.get', {})).lent === 0));
}

async function questions({ call: ask }) {
  const [{ parts }] = (await ask('message.list', { team })).items[0].attachments;
  const { result } = await ask('mission.get', { team: 'job' });
  const ofEach = ['event.list', 'message.list', 'state.list', 'task.list'];
  return [
    ...[team, 'ops', 'job'].flatMap((team) => ofEach.map((name) => [name, { team, limit: 1000 }])),
    ...['team.list', 'approval.list', 'credential.list', 'credit.get', 'credit.ledger', 'price.list', 'token.list'].map(
      (name) => [name, {}],
    ),
    ...['team.export', 'audit.verify', 'delivery.list', 'routine.list'].map((name) => [name, { team }]),
    ['usage.list', { by: 'agent' }],
    ['state.history', { team, key: 'notes' }],
    ['agent.export', { team, agent: 'ann' }],
    ['bot.messages', { team, agent: 'ann' }],
    ['attachment.read', { team, part: parts[0] }],
    ['routine.history', DIGEST],
    ['room.messages', { team, room: 'den' }],
    ['mission.get', { team: 'job' }],
    ['workspace.read', { team: 'job', path: result.files[0] }],
  ];
}

it(`stores an installation as test/stored/${CURRENT}`, async () => {
  if (existsSync(join(STORED, CURRENT)))
    throw new Error(`${CURRENT} exists. If a rule has changed, raise the version of the rules first.`);
  const [data, clock] = [scratchFolder(), new VirtualClock(MORNING)];
  for (const name of ['secret', 'token']) writeFileSync(join(data, name), `the-${name}-of-the-stored-installation\n`);
  const muster = await serve({ behave, clock, data, env: { MUSTER_MODEL: 'mock/model' } });
  const { token } = await muster.call('token.create', { name: 'ada', role: 'member' });
  await furnish(muster, clock);

  const answers = [];
  for (const [name, input] of await questions(muster))
    answers.push({ name, input, output: await muster.call(name, input) });
  // It names the file on this disk.
  delete answers.find(({ name }) => name === 'workspace.read').output.version;
  const exported = `${(await exportLines(muster, team)).join('\n')}\n`;
  const output = new PassThrough();
  const source = {
    plan: () => muster.call('backup.plan', {}),
    read: (table, after) => muster.call('backup.read', { table, after }),
  };
  const [, backup] = await Promise.all([writeBackup(source, output), buffer(output)]);
  await muster.server.close();
  new Database(join(data, 'muster.db')).exec('VACUUM').close();

  const files = packed(data);
  const parts = {
    'data.json': JSON.stringify(files),
    'answers.json': JSON.stringify({ now: clock.now(), token, answers }),
    'export.jsonl': exported,
    backup: gunzipSync(backup),
  };
  const contents = [...Object.values(parts), ...Object.values(files).map(atob)].join();
  expect([tmpdir(), homedir(), process.cwd()].filter((path) => contents.includes(path + sep))).toEqual([]);
  mkdirSync(join(STORED, CURRENT));
  for (const [part, content] of Object.entries(parts)) save(CURRENT, part, content);
});
