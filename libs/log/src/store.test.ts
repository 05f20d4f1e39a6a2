import { join } from 'node:path';
import { atEnd, scratchFolder } from '../../../test/harness/cleanup.js';
import { editStored } from '../../../test/harness/commits.js';
import { startPostgres } from '../../../test/harness/postgres.js';
import { describeWith, freePort } from '../../../test/harness/programs.js';
import * as log from './index.js';

const [red, blue] = ['red', 'blue'].map((name) => log.streamFor('team', 'main', name));
const TOTALS = {
  name: 'usage',
  key: ['day', 'agent', 'model'],
  add: ['calls', 'unpriced_calls', 'input_tokens', 'cached_tokens', 'output_tokens', 'assumed_tokens', 'cost'],
};

const event = (seq, text = `event ${seq}`) => ({
  seq,
  type: 'note.made',
  time: 1e12 + seq,
  cause: null,
  actor: 'muster',
  chain: null,
  data: { text },
});

function appendOf(stream, head, count, rest = {}) {
  const events = Array.from({ length: count }, (_, index) => event(head.seq + index + 1));
  return {
    stream,
    commit: log.sealLines(head, events.map(log.encode)),
    listing: { name: 'name', due: log.ACTIVE },
    ...rest,
  };
}

async function verified(store, stream) {
  const events = [];
  for await (const page of log.readVerified(store, stream.id, log.origin(stream.id))) events.push(...page.events);
  return events;
}

/** What every store must do. */
function contract(locate) {
  let location;
  let store;
  const open = async () => {
    const opened = await log.openStore(location);
    atEnd(() => opened.close().catch(() => {}));
    return opened;
  };
  const fill = async (stream, sizes) => {
    let head = log.origin(stream.id);
    for (const size of sizes) {
      const append = appendOf(stream, head, size);
      await store.append([append]);
      head = log.headOf(append.commit);
    }
    return head;
  };
  beforeEach(async () => {
    location = await locate();
    store = await open();
  });

  it('gives any text back as it was, after it is opened again', async () => {
    const events = ['nul \0', 'lone \ud800', 'line\nbreak \u2028', "'; --", '한글 👩‍🔬', '\\u0000'].map((text, index) =>
      event(index + 1, text),
    );
    const blobs = [{ owner: red.id, digest: 'd', content: JSON.stringify('\0 \ud800 é') }];
    const first = appendOf(blue, log.origin(blue.id), 2);
    await store.append([
      { stream: red, commit: log.sealLines(log.origin(red.id), events.map(log.encode)), blobs },
      first,
    ]);
    await store.close();
    store = await open();

    expect(await verified(store, red)).toEqual(events);
    expect(await verified(store, blue)).toEqual([event(1), event(2)]);
    expect(await log.readBlob(store, red.id, 'd')).toBe(blobs[0].content);
    expect(await log.readBlob(store, blue.id, 'd')).toBeUndefined();
  });

  it("refuses all of one stream's conflicting append, and takes the others", async () => {
    await fill(red, [2]);
    const rival = appendOf(red, log.origin(red.id), 5, {
      listing: { name: 'rival', due: 7 },
      blobs: [{ owner: red.id, digest: 'd', content: '1' }],
    });

    expect(await store.append([rival, appendOf(blue, log.origin(blue.id), 1)])).toEqual(new Set([blue.id]));
    expect(await verified(store, red)).toHaveLength(2);
    expect(await store.sql`SELECT name, due FROM streams WHERE id = ${red.id}`).toEqual([{ name: 'name', due: 0 }]);
    expect(await log.readBlob(store, red.id, 'd')).toBeUndefined();
  });

  it("takes an append only under the shard's current epoch", async () => {
    await store.sql`UPDATE shards SET epoch = 5 WHERE id = ${red.shard}`;
    const under = (epoch) => store.append([appendOf(red, log.origin(red.id), 1, { epoch })]);

    expect(await under(4)).toEqual(new Set());
    expect(await store.append([{ stream: red, epoch: 4, listing: { name: 'late', due: null } }])).toEqual(new Set());
    expect(await store.sql`SELECT id FROM streams`).toEqual([]);
    expect(await under(5)).toEqual(new Set([red.id]));
  });

  it('reads from any position, across commits and pages', async () => {
    const sizes = Array.from({ length: 40 }, (_, index) => 1 + (index % 4));
    await fill(red, sizes);
    await fill(blue, [3]);

    for (const after of [0, 1, 2, 37, 99, 100]) {
      const expected = Array.from({ length: Math.min(70, 100 - after) }, (_, index) => event(after + index + 1));
      expect(await log.readEvents(store, red.id, after, 70)).toEqual(expected);
    }
    expect(await log.readEventsAt(store, red.id, [100, 1, 55, 101])).toEqual(
      new Map([1, 55, 100].map((seq) => [seq, event(seq)])),
    );
  });

  it('names the first event that was changed or removed', async () => {
    await fill(red, [3, 4, 2]);
    await editStored(store, 'event 6', 'event X');
    await expect(verified(store, red)).rejects.toMatchObject({ code: 'damaged', details: { seq: 6 } });
    await store.sql`DELETE FROM commits WHERE first_seq = 4`;
    await expect(verified(store, red)).rejects.toMatchObject({ code: 'damaged', details: { seq: 4 } });
    // These bytes claim to unpack to 4 GiB.
    await store.sql`UPDATE commits SET events = ${Buffer.from('ffffffff0f00', 'hex')} WHERE first_seq = 1`;
    await expect(verified(store, red)).rejects.toMatchObject({ code: 'damaged', details: { seq: 1 } });
  });

  it('projects a batch once, together with its checkpoint', async () => {
    await fill(red, [4]);
    await fill(blue, [4]);
    const ones = Object.fromEntries(TOTALS.add.map((column) => [column, 1]));
    const batch = ({ id }, from, to) => ({
      stream: id,
      from,
      to,
      rows: new Map([[TOTALS, [{ stream: id, day: 1, agent: 'a', model: 'm', ...ones }]]]),
    });

    expect(await store.project([batch(red, 0, 2)])).toEqual(new Set([red.id]));
    expect(await store.project([batch(red, 0, 2), batch(blue, 0, 4)])).toEqual(new Set([blue.id]));
    await store.project([batch(red, 2, 4)]);
    expect(
      await store.sql`SELECT calls, projected FROM usage JOIN streams ON id = stream WHERE id = ${red.id}`,
    ).toEqual([{ calls: 2, projected: 4 }]);
  });

  it("clears one stream's rows of a table", async () => {
    const ones = Object.fromEntries(TOTALS.add.map((column) => [column, 1]));
    const rowsOf = ({ id }) => new Map([[TOTALS, [{ stream: id, day: 1, agent: 'a', model: 'm', ...ones }]]]);
    for (const stream of [red, blue]) await fill(stream, [4]);
    await store.project([{ stream: red.id, from: 0, to: 2, rows: rowsOf(red) }]);
    await store.project([
      { stream: red.id, from: 2, to: 3, rows: new Map(), cleared: TOTALS },
      { stream: blue.id, from: 0, to: 2, rows: rowsOf(blue) },
    ]);

    expect(await store.sql`SELECT stream FROM usage`).toEqual([{ stream: blue.id }]);
  });

  it("empties one stream's read models together with its checkpoint, unless its lease has moved on", async () => {
    const ones = Object.fromEntries(TOTALS.add.map((column) => [column, 1]));
    for (const { id, ...stream } of [red, blue]) {
      await fill({ id, ...stream }, [4]);
      const rows = new Map([[TOTALS, [{ stream: id, day: 1, agent: 'a', model: 'm', ...ones }]]]);
      await store.project([{ stream: id, from: 0, to: 4, rows }]);
    }
    await store.sql`UPDATE streams SET due = NULL`;
    await store.sql`UPDATE shards SET epoch = 2`;
    const stateOf = ({ id }) =>
      store.sql`SELECT projected, due, calls FROM streams LEFT JOIN usage ON id = stream WHERE id = ${id}`;

    expect(await store.clear(red, 1, ['usage', 'log_index'])).toBe(false);
    await expect(store.clear(red, 2, ['usage', 'no_such_table'])).rejects.toHaveProperty('code');
    expect(await stateOf(red)).toEqual([{ projected: 4, due: null, calls: 1 }]);
    expect(await store.clear(red, 2, ['usage', 'log_index'])).toBe(true);
    expect(await stateOf(red)).toEqual([{ projected: 0, due: log.ACTIVE, calls: null }]);
    expect(await stateOf(blue)).toEqual([{ projected: 4, due: null, calls: 1 }]);
    expect(await store.clear(log.streamFor('team', 'main', 'unwritten'), undefined, ['usage'])).toBe(true);
  });

  it('gives a snapshot back only for its own shape and its own log', async () => {
    const head = await fill(red, [2, 3]);
    const state = { members: new Map([['a', new Set([1])]]) };
    await log.saveSnapshot(store, red.id, 1, head, log.freeze(state));

    expect((await log.loadSnapshot(store, red.id, 1)).head).toEqual(head);
    expect([...(await log.loadSnapshot(store, red.id, 1)).state.members.get('a')]).toEqual([1]);
    expect(await log.loadSnapshot(store, red.id, 2)).toBeUndefined();
    await store.sql`UPDATE commits SET hash = 'another' WHERE first_seq = 3`;
    expect(await log.loadSnapshot(store, red.id, 1)).toBeUndefined();
  });

  it('lets appends that arrive together share commits', async () => {
    const reports = [];
    const commits = new log.GroupCommit(store, (report) => reports.push(report));
    const streams = Array.from({ length: 40 }, (_, index) => log.streamFor('team', 'main', `t${index}`));
    const append = (stream) =>
      new Promise((settle) => commits.request({ take: () => appendOf(stream, log.origin(stream.id), 2), settle }));

    expect(new Set(await Promise.all(streams.map(append)))).toEqual(new Set(['durable']));
    expect(reports).toHaveLength(store.writers);
    expect(await append(streams[0])).toBe('refused');
  });

  it('refuses a database that a newer version has migrated', async () => {
    await store.sql`INSERT INTO migrations (timestamp, name) VALUES (9999999999999, 'Future9999999999999')`;
    await store.close();
    await expect(open()).rejects.toThrow('A newer Muster');
  });
}

it('says so when Postgres cannot be reached at the start', async () => {
  const url = `postgres://muster:secret@127.0.0.1:${await freePort()}/muster`;
  await expect(log.openStore({ url })).rejects.toThrow(
    /^Could not connect to Postgres: .*ECONNREFUSED.* Check MUSTER_DATABASE_URL\.$/,
  );
});

describe('the SQLite store', () => contract(() => ({ file: join(scratchFolder(), 'muster.db') })));
describeWith(['postgres'], 'the Postgres store', () => contract(async () => ({ url: (await startPostgres()).url })));
