import { repeat } from './repeat.js';

it('repeats a long poll without its idempotency key, and passes on only the answers that hold something', async () => {
  const answers = [{}, { turn: { id: 1 } }, { turn: null, items: [] }, { items: [2] }];
  const [calls, sent, gone] = [[], [], new AbortController()];
  const call = async (input, { token, key }) => {
    calls.push({ ...input, token, key });
    if (answers.length === 1) gone.abort();
    return answers.shift();
  };
  for await (const batch of repeat(call, { team: 't', wait: 7 }, { token: 'x', key: 'k', signal: gone.signal }))
    sent.push(batch);

  expect(sent).toEqual([[], [{ turn: { id: 1 } }], [], [{ items: [2] }]]);
  expect(calls).toEqual([0, 7, 7, 7].map((wait) => ({ team: 't', wait, token: 'x' })));
});
