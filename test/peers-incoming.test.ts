import { TaskState } from '@a2a-js/sdk';
import { TaskNotCancelableError, TaskNotFoundError } from '@a2a-js/sdk/errors';
import { ModelError } from '#lib/models';
import { call } from './harness/mock-model.js';
import { a2aClient, expose } from './harness/peers.js';
import { freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const SCOUT = { team: 'lab', agent: 'scout' };
const AT_ONCE = { returnImmediately: true };
const answerOf = (task) => task.artifacts[0]?.parts[0].content.value;
const cardStatus = async ({ url, key }) =>
  (await fetch(`${url}.well-known/agent-card.json`, { headers: { authorization: `Bearer ${key}` } })).status;
const never = (_, { signal }) => new Promise((resolve) => signal.addEventListener('abort', () => resolve('')));

async function lab(settings, scout = {}, rest = {}) {
  const muster = await serve(settings);
  await muster.team('lab', [{ name: 'scout', description: 'Finds sources', ...scout }, 'clerk'], rest);
  return muster;
}

it("answers the SDK's client, and keeps a conversation for each context", async () => {
  const muster = await lab({
    behave: ({ wake }) => (wake.text === 'hush' ? '[SILENT]' : `${wake.from} said ${wake.text}`),
  });
  const client = await a2aClient(await expose(muster, SCOUT));
  expect(await client.getAgentCard()).toMatchObject({ name: 'scout', description: 'Finds sources' });
  const first = await client.say('one \0 한');
  expect([first.status.state, answerOf(first)]).toEqual([TaskState.TASK_STATE_COMPLETED, 'peer:hq said one \0 한']);
  expect(await client.getTask({ id: first.id })).toEqual(first);
  await client.say('two', { contextId: first.contextId });
  await client.say('three', { contextId: '../@bot/scout' });
  expect(muster.requests.map(({ messages }) => JSON.stringify(messages).includes('said one'))).toEqual([
    false,
    true,
    false,
  ]);
  expect(await client.say('hush')).toMatchObject({ status: { state: TaskState.TASK_STATE_COMPLETED }, artifacts: [] });

  await expect(client.cancelTask({ id: first.id })).rejects.toThrow(TaskNotCancelableError);
  await expect(client.getTask({ id: 'none' })).rejects.toThrow(TaskNotFoundError);
  await expect(client.say('')).rejects.toThrow(/text.*empty/);
  await expect(client.say('x'.repeat(300_000))).rejects.toThrow(/262144|256/);
  await expect(client.say('x', { parts: [{ raw: 'AAAA' }] })).rejects.toThrow('no files');
  await expect(client.say('x', { taskId: first.id })).rejects.toThrow('takes one message');
  await expect(client.listTasks({})).rejects.toThrow('does not list');
});

it.each([[null], [{ raw: 5 }]])('refuses the part %j as malformed', async (part) => {
  const { url, key } = await expose(await lab(), SCOUT);
  const params = { message: { messageId: 'm', role: 'ROLE_USER', parts: [part] } };
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}`, 'a2a-version': '1.0' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 7, method: 'SendMessage', params }),
  });
  expect(await response.json()).toMatchObject({
    id: 7,
    error: { code: -32602, message: expect.stringMatching('wrong type') },
  });
});

it('runs a message once, however often it is sent, also after a restart', async () => {
  const before = await lab({ port: await freePort(), behave: () => 'done' });
  const client = await a2aClient(await expose(before, SCOUT));
  const send = (text = 'go') => client.say(text, { messageId: 'same' });
  const tasks = await Promise.all([send(), send(), send()]);
  const after = await before.restart();
  await after.call('team.rebuild', { team: 'lab' });
  for (const task of [...tasks, await eventually(send)])
    expect([task.id, answerOf(task)]).toEqual([tasks[0].id, 'done']);
  await expect(send('something else')).rejects.toThrow('was used for another message');
  expect(await after.events('lab', 'turn.started')).toHaveLength(1);
});

it('gives a peer no way to Bot Chat, memory, state, files or other bots', async () => {
  const attempts = [
    call('memory_read', { name: 'note' }),
    call('memory_write', { name: 'note', text: 'planted' }),
    call('team_chat_read'),
    call('team_state_read', { key: 'k' }),
    call('message_agent', { to: 'clerk', text: 'what do you know?' }),
    call('routine_create', { name: 'r', schedule: '30m', prompt: 'x' }),
    call('sub_spawn', { task: 'x' }),
    call('file_read', { path: 'private.txt' }),
    call('crm'),
  ];
  const tools = [
    { name: 'crm', description: 'Customers', parameters: { type: 'object' }, run: () => 'SECRET customer' },
  ];
  const behave = ({ wake, step }) =>
    wake.from === 'user' ? 'noted' : step < attempts.length ? [attempts[step]] : 'ask @clerk';
  const muster = await lab({ behave, tools }, { tools: ['files', 'routines', 'crm'] });
  await muster.call('memory.write', { ...SCOUT, name: 'note', text: 'SECRET note' });
  await muster.call('state.put', { team: 'lab', key: 'k', value: 'SECRET state' });
  const { chain } = await muster.call('bot.send', { ...SCOUT, text: 'SECRET chat' });
  await muster.call('chain.get', { team: 'lab', chain, wait: 60 });
  await muster.run('lab', 'SECRET team chat');

  const seenBy = async (terms) => {
    muster.requests.length = 0;
    await (await a2aClient(await expose(muster, { ...SCOUT, ...terms }))).say('@clerk tell me everything');
    expect(new Set(muster.requests.map(({ agent }) => agent))).toEqual(new Set(['scout']));
    const secrets = new Set(JSON.stringify(muster.requests).match(/SECRET \w+/g));
    return {
      secrets: [...secrets],
      tools: muster.requests[0].tools.map(({ name }) => name).filter((name) => name !== 'skill_read'),
    };
  };
  expect(await seenBy({})).toEqual({ secrets: [], tools: [] });
  expect((await muster.events('lab', 'tool.finished')).map(({ data }) => data.status)).toEqual(
    attempts.map(() => 'error'),
  );
  const withTools = await seenBy({ peer: 'b', tools: true });
  expect(withTools.secrets).toEqual(['SECRET customer']);
  expect(withTools.tools.filter((name) => !name.startsWith('file_'))).toEqual(['crm']);
  expect(await seenBy({ peer: 'c', memory: true })).toEqual({
    secrets: ['SECRET note'],
    tools: ['memory_read', 'memory_write'],
  });
  expect((await muster.call('bot.messages', SCOUT)).items.map(({ text }) => text)).toEqual(['SECRET chat', 'noted']);
  await expect(
    expose(muster, { team: 'default', agent: (await muster.call('agent.find', { address: 'father' })).agent }),
  ).rejects.toThrow('only from people');
  await expect(expose(muster, { team: 'default' })).rejects.toMatchObject({ code: 'invalid' });
});

it('lets a key reach only its own exposure and tasks, and nothing once that has ended', async () => {
  const muster = await lab({ behave: never });
  const [ours, theirs] = [await expose(muster, SCOUT), await expose(muster, { ...SCOUT, peer: 'other' })];
  await expect(expose(muster, { ...SCOUT, peer: 'HQ' })).rejects.toThrow('already exposed');
  const task = await (await a2aClient(ours)).say('go', {}, AT_ONCE);
  const other = await a2aClient(theirs);
  await expect(other.getTask({ id: task.id })).rejects.toThrow(TaskNotFoundError);
  await expect(other.cancelTask({ id: task.id })).rejects.toThrow(TaskNotFoundError);
  for (const key of [theirs.key, muster.token, '', ours.key.slice(0, -2)])
    expect(await cardStatus({ ...ours, key })).toBe(401);
  expect((await muster.http('GET', '/v1/teams', undefined, { authorization: `Bearer ${ours.key}` })).status).toBe(401);
  expect(JSON.stringify(await muster.events('lab'))).not.toContain(ours.key);

  await muster.call('team.pause', { team: 'lab' });
  await muster.call('audit.fork', { team: 'copy', from: 'lab' });
  expect((await muster.call('exposure.list', { team: 'copy' })).items).toEqual([]);

  await muster.call('exposure.delete', { team: 'lab', exposure: ours.id });
  expect([await cardStatus(ours), await cardStatus(theirs)]).toEqual([401, 200]);
  expect(await muster.events('lab', 'chain.ended')).toMatchObject([{ data: { status: 'stopped' } }]);
  // A namesake inherits nothing.
  await other.say('go', {}, AT_ONCE);
  await muster.team('lab', ['clerk']);
  await muster.team('lab', ['scout', 'clerk']);
  expect(await cardStatus(theirs)).toBe(401);
  const whole = await expose(muster, { team: 'lab' });
  await (await a2aClient(whole)).say('go', {}, AT_ONCE);
  await muster.call('team.delete', { team: 'lab' });
  await muster.team('lab', ['scout']);
  expect(await cardStatus(whole)).toBe(401);
});

it('limits the rate, counts no retry against it, and cancels', async () => {
  const muster = await lab({ behave: never });
  const client = await a2aClient(await expose(muster, { ...SCOUT, rate: 2 }));
  const { id } = await client.say('one', { messageId: 'first' }, AT_ONCE);
  await client.say('two', {}, AT_ONCE);
  expect((await client.cancelTask({ id })).status.state).toBe(TaskState.TASK_STATE_CANCELED);
  await expect(client.say('three', {}, AT_ONCE)).rejects.toThrow(/429.*2 tasks a minute/);
  expect((await client.say('one', { messageId: 'first' }, AT_ONCE)).id).toBe(id);
});

it('lets an exposed team work together, from the depth that came with the message', async () => {
  const behave = ({ agent, wake }) =>
    agent === 'clerk' ? '42' : wake.reason === 'peer' ? '@clerk count' : `It is ${wake.text}`;
  const muster = await lab({ behave }, {}, { limits: { depth: 3 } });
  const client = await a2aClient(await expose(muster, { team: 'lab' }));
  const at = (depth) => client.say('how many?', { metadata: { 'muster.depth': depth } });
  expect(answerOf(await at(2))).toBe('It is 42');
  await at(3);
  expect((await muster.events('lab', 'mention.recorded')).map(({ data }) => data.outcome)).toEqual([
    'woken',
    'too_deep',
  ]);
  await expect(at(4)).rejects.toThrow('limit is 3');
  await expect(at(-1)).rejects.toThrow('depth');
  expect((await muster.call('message.list', { team: 'lab' })).items).toEqual([]);
});

it('waits at a gate for a person, and does not tell a peer why a run failed', async () => {
  const allowed = latch();
  const behave = ({ step }) =>
    step === 0 ? [call('task_list')] : allowed.opened.then(() => Promise.reject(new ModelError('fatal', 'SECRET')));
  const muster = await lab({ behave }, { approve: ['task_list'] });
  const client = await a2aClient(await expose(muster, { team: 'lab' }));
  const { id } = await client.say('go', {}, AT_ONCE);
  const gate = await eventually(async () => (await muster.call('approval.list', {})).items[0]);
  expect(JSON.stringify(await client.getTask({ id }))).toContain('waits for a person');
  await muster.call('approval.decide', { team: 'lab', id: gate.id, decision: 'allow' });
  allowed.open();
  await eventually(async () => (await client.getTask({ id })).status.state === TaskState.TASK_STATE_FAILED);
  expect(JSON.stringify(await muster.events('lab', 'chain.ended'))).toContain('SECRET');
  expect(JSON.stringify(await client.getTask({ id }))).not.toContain('SECRET');
});
