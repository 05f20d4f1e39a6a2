import { MusterClient } from '#lib/client';
import { VirtualClock } from '#lib/runtime';
import { launch } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const seat = { team: 'office', agent: 'legal' };
const heldBy = ({ turn, lease }) => ({ ...seat, turn, lease });

async function office(legal = {}, settings = {}) {
  const clock = new VirtualClock();
  const behave = ({ wake }) => (wake.from === 'user' ? '@legal may we print this?' : `${wake.reason}: ${wake.text}`);
  const muster = await serve({ clock, behave, ...settings });
  await muster.team('office', ['editor', { name: 'legal', remote: true, ...legal }, { name: 'tax', remote: true }]);
  const { token } = await muster.call('token.create', { name: 'legal', role: 'agent', ...seat });
  const program = new MusterClient({ url: muster.url, token, retries: 0 });
  const { chain } = await muster.call('message.post', { team: 'office', text: 'Check it.', metadata: { case: 7 } });
  const take = async () => (await program.call('turn.take', { ...seat, wait: 30 })).turn;
  const result = async (server = muster) =>
    (await server.call('chain.get', { team: 'office', chain, wait: 30 })).result;
  return { muster, clock, program, token, take, result };
}

it('gives a remote member its turn, and holds it to the rules of any member', async () => {
  const { muster, program, take, result } = await office();
  const turn = await take();
  expect(turn).toMatchObject({ metadata: { case: 7 }, wakes: [{ from: 'editor', text: '@legal may we print this?' }] });
  expect(turn.tools.map(({ name }) => name)).toContain('team_state_write');
  const use = (tool, args) => program.call('turn.call', { ...heldBy(turn), tool, arguments: args });

  await muster.call('state.put', { team: 'office', key: 'verdict', value: 'no' });
  expect(await use('team_state_write', { key: 'verdict', value: 'yes' })).toMatchObject({
    status: 'error',
    ended: false,
  });
  expect(await use('team_state_write', { key: 'verdict', value: 'yes' })).toMatchObject({ status: 'ok' });
  const { step } = await use('team_chat_read');
  expect((await program.call('turn.result', { ...heldBy(turn), step, wait: 30 })).result).toContain('Check it.');

  expect(await program.call('turn.end', { ...heldBy(turn), text: 'Yes.' })).toEqual({ ended: true });
  expect(await result()).toBe('answer: Yes.');
  expect(muster.requests.map(({ agent }) => agent)).toEqual(['editor', 'editor']);
});

it('offers the turn again when its holder dies, and refuses the late calls', async () => {
  const { muster, clock, program, take, result } = await office();
  const first = await take();
  await program.call('turn.call', { ...heldBy(first), tool: 'task_create', arguments: { subject: 'Read the draft' } });
  clock.advance(20_000);
  await program.call('turn.heartbeat', heldBy(first));
  clock.advance(20_000);
  expect(await program.call('turn.take', seat)).toEqual({});

  clock.advance(10_000);
  const second = await take();
  expect(second.turn).toBe(first.turn);
  expect(JSON.stringify(second.messages)).toContain('Created task 1.');
  for (const [name, rest] of [
    ['turn.heartbeat'],
    ['turn.end', { text: 'No.' }],
    ['turn.call', { tool: 'task_list' }],
  ]) {
    await expect(program.call(name, { ...heldBy(first), ...rest })).rejects.toMatchObject({ code: 'conflict' });
  }
  await program.call('turn.end', { ...heldBy(second), text: 'Yes.' });
  expect(await result()).toBe('answer: Yes.');
  expect(await muster.events('office', 'task.created')).toHaveLength(1);
});

it('tells the asker when nobody takes the turn, or its holder gives up', async () => {
  const unserved = await office();
  await eventually(async () => (await unserved.muster.events('office', 'turn.started')).length === 2);
  unserved.clock.advance(15 * 60_000);
  expect(await unserved.result()).toBe('failed: No program took it in time.');

  const { program, take, result } = await office();
  await program.call('turn.end', { ...heldBy(await take()), error: 'The archive is down.' });
  expect(await result()).toBe('failed: The archive is down.');
});

it('keeps a turn with its holder through a gate and a restart', async () => {
  const { muster, clock, program, take, result } = await office({ approve: ['task_create'] });
  const held = heldBy(await take());
  const { step, status } = await program.call('turn.call', {
    ...held,
    tool: 'task_create',
    arguments: { subject: 'Sue' },
  });
  expect(status).toBe('pending');
  await program.call('turn.heartbeat', held);
  clock.advance(3_600_000);

  const restarted = await muster.restart();
  const [gate] = (await restarted.call('approval.list', {})).items;
  await restarted.call('approval.decide', { team: 'office', id: gate.id, decision: 'deny', reason: 'Too rash.' });
  expect(await restarted.call('turn.result', { ...held, step, wait: 30 })).toMatchObject({
    status: 'denied',
    result: 'Not allowed. Too rash.',
  });
  const ending = () => restarted.call('turn.end', { ...held, text: 'No.' }, { key: 'once' });
  expect([await ending(), await ending()]).toEqual([{ ended: true }, { ended: true }]);
  expect(await result(restarted)).toBe('answer: No.');
});

it("lets no token act in another member's turn", async () => {
  const { muster, take } = await office();
  const held = heldBy(await take());
  const clientFor = async (token) =>
    new MusterClient({ url: muster.url, token: (await muster.call('token.create', token)).token });
  const tax = await clientFor({ name: 'tax', role: 'agent', team: 'office', agent: 'tax' });
  const service = await clientFor({ name: 'shop', role: 'service' });

  await expect(tax.call('turn.end', held)).rejects.toMatchObject({ code: 'forbidden' });
  await expect(tax.call('turn.end', { ...held, agent: 'tax' })).rejects.toMatchObject({ code: 'conflict' });
  await expect(service.call('call.end', { ...held, agent: undefined })).rejects.toMatchObject({ code: 'conflict' });
  await expect(muster.call('turn.take', { ...seat, agent: 'editor' })).rejects.toThrow('not a remote member');
});

it('runs the example, which replaces a program that died mid-turn', async () => {
  const { muster, clock, token, take, result } = await office();
  await take();
  launch(process.execPath, ['examples/integrations/remote-agent.mjs', 'office', 'legal'], {
    env: { MUSTER_URL: muster.url, MUSTER_TOKEN: token },
  });
  clock.advance(30_000);
  expect(await result()).toBe('answer: I counted 5 words.');
});
