import { FIRST_ACCOUNT, teamStream } from '#lib/service';
import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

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

describe('a message that waits for its chain', () => {
  const held = () => {
    let release;
    const answer = new Promise((resolve) => (release = resolve));
    return { behave: () => answer, release };
  };

  it('gives the result, also when it is sent again with its key', async () => {
    const muster = await serve({ behave: ({ wake }) => `You said ${wake.text}` });
    await muster.team('solo', ['bot']);
    const post = () => muster.call('message.post', { team: 'solo', text: 'hello', wait: 60 }, { key: 'once' });

    const posted = await post();
    expect(posted.ended).toMatchObject({ id: posted.chain, status: 'settled', result: 'You said hello' });
    expect(await post()).toEqual(posted);
    expect(muster.requests).toHaveLength(1);
  });

  it('gives only the message when the chain takes longer', async () => {
    const { behave, release } = held();
    const muster = await serve({ behave });
    await muster.team('solo', ['bot']);

    const { chain, ended } = await muster.call('message.post', { team: 'solo', text: 'hello', wait: 1 });
    expect(ended).toBeUndefined();
    release('Late.');
    expect(await muster.call('chain.get', { team: 'solo', chain, wait: 60 })).toMatchObject({ result: 'Late.' });
  });

  it('is posted once and not refused when its team leaves memory meanwhile', async () => {
    const { behave, release } = held();
    const muster = await serve({ behave });
    await muster.team('solo', ['bot']);
    const node = muster.server.muster;

    const posting = node.call('message.post', { team: 'solo', text: 'hello', wait: 60 });
    await eventually(() => muster.requests.length > 0);
    await node.parts.runtime.offline(teamStream(FIRST_ACCOUNT, 'solo'), async () => release('Late.'));
    expect((await posting).ended).toBeUndefined();
    expect(await muster.events('solo', 'message.received')).toHaveLength(1);
  });
});
