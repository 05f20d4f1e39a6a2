import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';

async function pagesOf(muster, operation, input) {
  const pages = [await muster.call(operation, input)];
  while (pages.at(-1).next !== null) pages.push(await muster.call(operation, { ...input, after: pages.at(-1).next }));
  return pages.map(({ items }) => items);
}

it('ends a page of large messages or versions early, and leaves none out', async () => {
  const muster = await serve();
  await muster.team('solo', ['bot']);
  await muster.call('team.pause', { team: 'solo' });
  const ids = [];
  for (let posted = 0; posted < 10; posted++) {
    const text = 'x'.repeat(256 * 1024);
    ids.push((await muster.call('message.post', { team: 'solo', text })).id);
    await muster.call('state.put', { team: 'solo', key: 'k', value: text });
  }
  const idsOf = async (input) =>
    (await pagesOf(muster, 'message.list', { team: 'solo', ...input })).map((items) => items.map(({ id }) => id));

  expect(await idsOf({})).toEqual([ids.slice(0, 8), ids.slice(8)]);
  expect(await idsOf({ latest: true })).toEqual([ids.slice(2), ids.slice(0, 2)]);
  const versions = await pagesOf(muster, 'state.history', { team: 'solo', key: 'k' });
  expect(versions.map((items) => items.map(({ version }) => version).join())).toEqual(['1,2,3,4,5,6,7,8', '9,10']);
});

it('cuts what an agent reads only as far as the whole needs it', async () => {
  const draft = 'd'.repeat(40_000);
  const muster = await serve({
    behave: ({ step, wake }) => (step === 0 && wake.text === 'read' ? [call('team_chat_read'), call('task_list')] : ''),
  });
  await muster.team('solo', ['bot']);
  for (const note of ['short', ...Array(3).fill('n'.repeat(20_000))]) {
    const { id } = await muster.call('task.create', { team: 'solo', subject: 'work' });
    await muster.call('task.update', { team: 'solo', id, note });
  }
  for (const text of ['hello', draft, 'read']) await muster.run('solo', text);

  const results = muster.requests.at(-1).messages.at(-1).content;
  const [chat, tasks] = results.map(({ output }) => JSON.parse(output.value));
  expect(chat.map(({ text }) => text)).toEqual(['hello', draft, 'read']);
  const cut = `${'n'.repeat(9998)}… (10002 more characters)`;
  expect(tasks.open.map(({ note }) => note)).toEqual(['short', cut, cut, cut]);
});
