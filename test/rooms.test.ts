import { cli } from './harness/cli.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const DEN = { team: 'desk', room: 'den' };

async function den(behave) {
  const muster = await serve({ behave });
  await muster.team('ops', ['lee']);
  await muster.team('desk', ['ann', 'bob'], { rooms: [{ name: 'den', members: ['ann', 'ops/lee', 'bob'] }] });
  return muster;
}

const said = async (muster) =>
  (await muster.call('room.messages', DEN)).items.map(({ author, text }) => `${author}: ${text}`);
const ending = (muster, { chain }) => muster.call('chain.get', { team: 'desk', chain, wait: 60 });

it('drives a seat in another team across a restart, says whose turn it is, and leaves Bot Chats alone', async () => {
  const restarted = latch();
  const first = await den(async ({ agent, wake }) => {
    if (agent === 'lee') await restarted.opened;
    return wake.text.includes('Ideas?') && agent !== 'bob' ? `${agent} has one, @user` : 'pass';
  });
  const attachments = [{ name: 'brief.txt', data: btoa('Keep it short.') }];
  const posted = await (
    await first.http(
      'POST',
      '/v1/teams/desk/rooms/den/messages',
      { text: 'Ideas?', attachments },
      { 'content-type': 'application/json' },
    )
  ).json();
  await eventually(() => first.requests.length === 2);
  expect(await first.call('room.get', DEN)).toMatchObject({
    running: { speaker: 'ops/lee', round: 1, messages: 1 },
    needs_you: true,
  });
  for (const { messages, tools } of first.requests) {
    expect(JSON.stringify(messages)).toContain('Keep it short.');
    expect(tools.map(({ name }) => name)).not.toContain('message_agent');
  }

  const muster = await first.restart();
  restarted.open();
  expect(await ending(muster, posted)).toMatchObject({ status: 'settled', usage: { turns: 4 } });
  expect(await said(muster)).toEqual(['user: Ideas?', 'ann: ann has one, @user', 'ops/lee: lee has one, @user']);
  expect((await muster.call('bot.messages', { team: 'ops', agent: 'lee' })).items).toEqual([]);
  await eventually(async () => (await muster.call('contact.list', { kind: 'room' })).items[0].unread === 2);
  expect((await muster.call('contact.list', { kind: 'room' })).items).toMatchObject([{ name: 'den', needs_you: true }]);
});

it('keeps the seat of a bot that moves, and goes on without one that is gone', async () => {
  const muster = await den(({ agent, wake }) => (wake.text.includes('Who?') ? agent : 'pass'));
  await muster.team('far', []);
  await muster.call('agent.move', { team: 'desk', agent: 'bob', to: 'far' });
  await muster.call('team.delete', { team: 'ops' });
  await ending(muster, await muster.call('room.post', { ...DEN, text: 'Who?' }));
  expect((await said(muster)).slice(0, 4)).toEqual([
    'user: Who?',
    'ann: ann',
    expect.stringMatching(/^muster: The turn of ops\/lee counts as a pass\. The team ops did not take it/),
    'far/bob: bob',
  ]);
});

it('follows a bot of another team through its moves, and keeps a stopped one stopped', async () => {
  const muster = await den(({ agent, wake }) => (wake.text.includes('Who?') ? agent : 'pass'));
  for (const team of ['far', 'near']) await muster.team(team, []);
  const move = async (agent, ...teams) => {
    for (const [at, to] of teams.slice(1).entries()) await muster.call('agent.move', { team: teams[at], agent, to });
  };
  const ask = async (text) => {
    const before = (await said(muster)).length;
    await ending(muster, await muster.call('room.post', { ...DEN, text }));
    return (await said(muster)).slice(before + 1);
  };
  await ask('stop @bob');
  await move('bob', 'desk', 'far');
  await move('lee', 'ops', 'far', 'desk', 'near');
  expect(await ask('Who?')).toEqual(['ann: ann', 'near/lee: lee']);
  expect(await muster.call('room.get', DEN)).toMatchObject({
    members: ['ann', 'near/lee', 'far/bob'],
    stopped: ['far/bob'],
  });
  await move('lee', 'near', 'desk');
  expect(await ask('Who? @lee')).toEqual(['lee: lee']);

  // Each of the two teams has seen it leave for the other.
  await move('bob', 'far', 'near', 'far');
  await muster.call('agent.delete', { team: 'far', agent: 'bob' });
  expect(await ask('Who? @bob')).toEqual([expect.stringMatching(/far\/bob counts as a pass\. No member "bob" in far/)]);
});

it('is made, used and deleted from the command line', async () => {
  const muster = await den(({ agent }) => `${agent} again`);
  const { run, json } = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  expect(await run('room', 'create', 'duo', 'ann', 'leo')).toMatchObject({
    stderr: expect.stringContaining('No bot has the address "leo"'),
  });
  expect(await json('room', 'create', 'duo', 'ann', 'lee', '--rounds', '1')).toMatchObject({
    team: 'default',
    members: ['desk/ann', 'ops/lee'],
  });
  const posted = await run('room', 'post', 'duo', 'Hello');
  expect([posted.code, posted.stdout]).toEqual([
    1,
    expect.stringMatching(/ann again[^]*lee again[^]*limit of 1 round\./),
  ]);
  await run('room', 'post', 'duo', '@lee stop');
  expect((await run('room', 'get', 'duo')).stdout).toMatch(/stopped +ops\/lee/);
  await run('room', 'delete', 'duo');
  await muster.call('room.create', { team: 'default', name: 'duo', members: ['ann', 'lee'] });
  expect(await json('room', 'read', 'duo')).toMatchObject({ items: [] });
});
