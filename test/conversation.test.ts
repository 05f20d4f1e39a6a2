import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';

it('hands work on by mention and gives the first agent its answer', async () => {
  const muster = await serve({
    behave: ({ agent, wake, step }) => {
      if (agent === 'editor') return wake.from === 'user' ? '@researcher find X' : `The answer is ${wake.text}.`;
      return step === 0 ? [call('team_state_write', { key: 'x', value: 42 }), call('team_chat_read')] : '42';
    },
  });
  await muster.team('newsroom', ['editor', 'researcher']);

  expect(await muster.run('newsroom', 'What is X?')).toMatchObject({
    status: 'settled',
    result: 'The answer is 42.',
    usage: { turns: 3, model_calls: 4 },
  });
  const { items } = await muster.call('message.list', { team: 'newsroom' });
  expect(items.map(({ author, text }) => `${author}: ${text}`)).toEqual([
    'user: What is X?',
    'editor: @researcher find X',
    'researcher: 42',
    'editor: The answer is 42.',
  ]);
  expect(await muster.call('state.get', { team: 'newsroom', key: 'x' })).toMatchObject({
    value: 42,
    version: 1,
    by: 'researcher',
  });
});

it('sends the same transcript after a restart as before it', async () => {
  const before = await serve({
    behave: ({ wake, step }) => (step === 0 ? [call('task_list')] : `You said ${wake.text}`),
  });
  await before.team('solo', ['bot']);
  await before.run('solo', 'one');
  const after = await before.restart();
  await after.run('solo', 'two');

  const [earlier, later] = [before.requests.at(-1), after.requests[0]];
  expect(JSON.stringify(later.messages.slice(0, earlier.messages.length))).toBe(JSON.stringify(earlier.messages));
  expect(later.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant', 'user']);
  expect(later.system).toBe(earlier.system);
});
