import { chat, inOrder, toolDelta } from './harness/endpoint.js';
import { loneAgent } from './harness/lone-agent.js';

const calls = (...made) =>
  chat(
    made.map(([name, args], at) => toolDelta(at, `c${at}`, name, JSON.stringify(args))),
    'tool_calls',
  );

it('neither posts nor sends back thinking that is left in the text', async () => {
  const quoted = 'Models write\n<think>\nand\n</think>\naround their thoughts.';
  const answers = [
    ['<thi', 'nk>\nShould I ask @user?\n</th', 'ink>\n\nOne.'],
    'Should I ask @user?\n</think>\n\nTwo.',
    '<think>Should I ask @user?</think>[SILENT]',
    '<think>Should I ask @user?',
    quoted,
  ];
  const bot = await loneAgent('compatible', inOrder(...answers.map((answer) => chat(answer))));
  for (let asked = 0; asked < answers.length; asked++) await bot.ask();

  expect((await bot.posted()).filter((text) => text !== 'Hello')).toEqual(['One.', 'Two.', quoted]);
  expect((await bot.facts('model.answered'))[0].parts[0]).toMatchObject({
    type: 'reasoning',
    text: 'Should I ask @user?',
  });
  expect(JSON.stringify(bot.provider.requests.at(-1).body)).not.toContain('Should I');
});

it('takes the arguments of a built-in tool as they are meant, where they can mean only one thing', async () => {
  const step = calls(
    ['task_create', { subject: '7', owner: null, description: null, blocked_by: null }],
    ['task_create', { subject: 'next', blocked_by: '[1]' }],
    ['team_state_write', { key: 'a', value: null, scope: '', expected_version: '0' }],
    ['team_state_write', { key: 'b', value: '7', scope: null }],
    ['team_chat_read', { before: 0, limit: '5' }],
    ['task_list', null],
    ['task_claim', { id: 'first' }],
    ['team_chat_send', { text: null }],
  );
  const bot = await loneAgent('compatible', inOrder(step, chat('Done.')));
  await bot.ask();

  const statuses = (await bot.facts('tool.finished')).map(({ status }) => status);
  expect(statuses).toEqual([...Array(6).fill('ok'), 'error', 'error']);
  expect(await bot.facts('task.created')).toMatchObject([{ subject: '7' }, { blocked_by: [1] }]);
  expect(await bot.facts('state.written')).toMatchObject([{ value: null }, { value: '7' }]);
  expect((await bot.facts('tool.returned'))[0].result).toContain('Hello');
});

it('keeps the transcript when a summary comes back empty', async () => {
  const full = { status: 400, body: { error: { message: 'prompt is too long' } } };
  const onlyThinking = chat({ reasoning_content: 'Let me see' }, 'length');
  const bot = await loneAgent('compatible', inOrder(chat('Noted.'), full, onlyThinking, chat('It is 42.'), chat('42')));
  await bot.ask('Remember 42');

  expect(await bot.ask('Which number?')).toMatchObject({ result: '42' });
  const [retried, resumed] = bot.provider.requests.slice(3).map(({ body }) => JSON.stringify(body.messages));
  expect(retried).toContain('Remember 42');
  expect(resumed).toContain('It is 42.');
});

it('names the setting to raise when every answer is cut off', async () => {
  const bot = await loneAgent('compatible', () => chat('Once upon a', 'length'));

  expect(await bot.ask()).toMatchObject({ status: 'failed', reason: expect.stringContaining('MAX_OUTPUT') });
});

it('lets roles alternate after a hand-off and after a failed turn', async () => {
  const handOff = calls(['team_chat_send', { text: 'Over to you.', end_turn: true }]);
  const refused = { status: 400, body: { error: { message: 'No.' } } };
  const bot = await loneAgent('compatible', inOrder(handOff, refused, chat('Done.')));
  for (const text of ['One', 'Two', 'Three']) await bot.ask(text);

  const [, second, third] = bot.provider.requests.map(({ body }) => body.messages);
  expect(third.map(({ role }) => role).join(' ')).toBe('system user assistant tool assistant user assistant user');
  expect(third.slice(0, second.length)).toEqual(second);
});
