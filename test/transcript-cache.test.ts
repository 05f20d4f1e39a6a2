import { jest } from '@jest/globals';
import { Transcript } from '#lib/agent';
import { EventFinder, readEvents } from '#lib/log';
import { FIRST_ACCOUNT, teamStream } from '#lib/service';
import { serve } from './harness/server.js';

it("drops the transcripts used longest ago when an agent's outgrow 16 MiB, and rebuilds them the same", async () => {
  const extend = jest.spyOn(Transcript.prototype, 'extend');
  // Two bytes each, so 70 threads hold 17.5 MB.
  const filler = 'é'.repeat(125_000);
  const muster = await serve({ behave: () => 'Noted.', traits: { contextWindow: 1_000_000 } });
  await muster.team('desk', ['ann']);
  async function say(thread, text) {
    extend.mockClear();
    expect(await muster.run('desk', text, { thread })).toMatchObject({ status: 'settled' });
    return { transcript: extend.mock.contexts.at(-1), messages: muster.requests.pop().messages };
  }

  const [cold, warm] = [await say('cold', 'First'), await say('warm', 'First')];
  for (let thread = 0; thread < 70; thread++) {
    await say(`big-${thread}`, filler);
    if (thread === 35) await say('warm', 'Second');
  }
  expect((await say('warm', 'Third')).transcript).toBe(warm.transcript);

  const again = await say('cold', 'Second');
  expect(again.transcript).not.toBe(cold.transcript);
  expect(again.messages).toMatchObject([...cold.messages, { role: 'assistant' }, { role: 'user' }]);
  expect((await say('cold', 'Third')).transcript).toBe(again.transcript);
  extend.mockRestore();
});

it('reads no commit twice for the same events or their neighbours', async () => {
  const muster = await serve({ behave: () => 'Noted.' });
  await muster.team('desk', ['ann']);
  for (let chain = 0; chain < 20; chain++) await muster.run('desk', `Note ${chain}`);
  const { store } = muster.server.muster.parts;
  const { id } = teamStream(FIRST_ACCOUNT, 'desk');
  const all = await readEvents(store, id, 0, 10_000);
  const seqs = all.map(({ seq }) => seq);
  const commits = await store.sql`SELECT first_seq FROM commits WHERE stream = ${id}`;
  const sql = jest.fn(store.sql);
  const finder = new EventFinder({ sql }, id);

  await finder.at(commits.map(({ first_seq }) => first_seq));
  sql.mockClear();
  const found = await finder.at([...seqs].reverse());
  expect(seqs.length).toBeGreaterThan(100);
  expect(seqs.map((seq) => found.get(seq))).toEqual(all);
  expect(sql).not.toHaveBeenCalled();
});
