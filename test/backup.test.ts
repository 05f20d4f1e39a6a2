import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { restore, writeBackup } from '#lib/audit';
import { openStore } from '#lib/log';
import { migrations } from '../migrations/index.js';
import { skipAudit } from './harness/audit.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { editStored } from './harness/commits.js';
import { newsroomAtWork, readModelsOf } from './harness/history.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';

/** `meanwhile` runs before each page is read. */
async function backupOf(muster, meanwhile = () => undefined) {
  const output = new PassThrough();
  const source = {
    plan: () => muster.call('backup.plan', {}),
    read: async (table, after) => (await meanwhile(), muster.call('backup.read', { table, after })),
  };
  const [summary, bytes] = await Promise.all([writeBackup(source, output), buffer(output)]);
  return { summary, bytes };
}

async function restored(bytes, settings) {
  const data = scratchFolder();
  await restore(Readable.from([bytes]), { file: join(data, 'muster.db') });
  return serve({ data, ...settings });
}

describeWith(['postgres'], 'between the two stores', () => {
  it('moves an installation from the embedded store into Postgres, where it verifies and carries on, and back', async () => {
    const postgres = await startPostgres();
    const { muster: old, team, gate, chain, clock } = await newsroomAtWork();
    const { token } = await old.call('token.create', { name: 'ada', role: 'member' });
    const before = { models: await readModelsOf(old, team), proof: await old.call('audit.verify', { team }) };
    const { data, secret, providers } = old.server.config;

    const shell = cli({ MUSTER_DATA: data });
    const backup = await shell.run('backup', 'all.gz');
    expect(backup).toMatchObject({ code: 0, stdout: expect.stringMatching('secret is not in it') });
    const file = join(shell.folder, 'all.gz');
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(gunzipSync(readFileSync(file)).includes(secret)).toBe(false);
    expect(await shell.run('backup', 'all.gz')).toMatchObject({ code: 2, stderr: expect.stringMatching('--force') });
    await old.server.close();

    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_SECRET: secret };
    expect(await cli(env).json('restore', file)).toMatchObject({ same_secret: true, damaged: [] });
    expect(await cli(env).run('restore', file)).toMatchObject({ code: 1, stderr: expect.stringMatching('not empty') });

    const moved = await serve({ env, clock, providers });
    expect(await moved.call('audit.verify', { team })).toEqual(before.proof);
    expect(await readModelsOf(moved, team)).toEqual(before.models);
    await driverFor({ url: moved.url, token }).call('approval.decide', { team, id: gate.seq, decision: 'allow' });
    expect(await moved.call('chain.get', { team, chain, wait: 60 })).toMatchObject({
      status: 'settled',
      result: 'Done.',
    });
    const [{ seq }] = await moved.events(team, 'model.answered');
    expect((await moved.call('audit.prompt', { team, seq })).matches).toBe(true);

    const back = cli({ ...env, MUSTER_SECRET: 'another-secret-altogether' });
    await back.json('backup', join(shell.folder, 'back.gz'));
    const home = cli({ MUSTER_SECRET: secret });
    expect((await home.run('restore', join(shell.folder, 'back.gz'))).stdout).toMatch(
      'secret is not the one of the backup',
    );
    expect(await (await serve({ data: home.data, clock })).call('audit.verify', { team })).toEqual(
      await moved.call('audit.verify', { team }),
    );
  });
});

it('is of one instant, although the server goes on writing', async () => {
  const muster = await serve();
  const teams = ['a', 'b'];
  let n = 0;
  const write = async (value = 'x') => {
    for (const team of teams) await muster.call('state.put', { team, key: `k${n++}`, value });
  };
  for (const team of teams) await muster.team(team, ['bot']);
  for (let round = 0; round < 12; round++) await write('y'.repeat(60_000));
  const proofs = (server) => Promise.all(teams.map((team) => server.call('audit.verify', { team })));
  const before = await proofs(muster);

  const { bytes } = await backupOf(muster, () => muster.team('late', ['bot']).then(() => write()));
  const copy = await restored(bytes);
  expect(await proofs(copy)).toEqual(before);
  expect(await proofs(muster)).not.toEqual(before);
  await expect(copy.call('team.get', { team: 'late' })).rejects.toMatchObject({ code: 'not_found' });
});

it('fails rather than hold half of a log that is erased under it', async () => {
  const { muster, team } = await newsroomAtWork();
  await expect(backupOf(muster, () => muster.call('team.erase', { team }))).rejects.toThrow(
    'erased while it was being',
  );
});

it('takes in a table that it has never heard of, and no cache', async () => {
  const muster = await serve();
  const addTable = (store) => store.sql`CREATE TABLE widgets (id text PRIMARY KEY, bytes blob)`;
  const { store } = muster.server.muster.parts;
  await addTable(store);
  await store.sql`INSERT INTO widgets VALUES ('w', ${Buffer.from([0, 255])})`;
  const { tables } = await muster.call('backup.plan', {});
  expect(tables).toEqual(expect.arrayContaining(['accounts', 'tokens', 'providers', 'blobs', 'commits']));
  expect(tables.filter((table) => /snapshots|usage|log_index|shards|nodes/.test(table))).toEqual([]);
  await expect(muster.call('backup.read', { table: 'tokens"; --' })).rejects.toMatchObject({ code: 'not_found' });

  const location = { file: join(scratchFolder(), 'muster.db') };
  const inTarget = async (use) => {
    const target = await openStore(location);
    return use(target).finally(() => target.close());
  };
  await inTarget(addTable);
  await restore(Readable.from([(await backupOf(muster)).bytes]), location);
  expect(await inTarget((target) => target.sql`SELECT id, hex(bytes) AS bytes FROM widgets`)).toEqual([
    { id: 'w', bytes: '00FF' },
  ]);
});

it('restores all of a backup or none of it', async () => {
  const { muster, team } = await newsroomAtWork();
  const { bytes } = await backupOf(muster);
  const text = gunzipSync(bytes).toString();
  const location = { file: join(scratchFolder(), 'muster.db') };
  const broken = [
    [bytes.subarray(0, -20), 'unexpected end'],
    [gzipSync(text.slice(0, text.lastIndexOf('{"sha256"'))), 'its end is missing'],
    [gzipSync(text.replace('"role":"owner"', '"role":"agent"')), 'it was changed'],
    [gzipSync(text.replace('"migrations":[', '"migrations":["Later",')), 'A newer Muster'],
    [gzipSync(text.replace('],"tables":', ',"Later"],"tables":')), 'A newer Muster'],
    [gzipSync(text.replace(/"migrations":\[.*?\]/, '"migrations":[]')), 'names no schema'],
    [gzipSync('{"hello":1}\n'), 'does not begin like one'],
    [Buffer.from('name: newsroom\n'), 'not a whole Muster backup'],
    [Buffer.alloc(0), 'not a whole Muster backup'],
  ];
  for (const [content, message] of broken)
    await expect(restore(Readable.from([content]), location)).rejects.toThrow(message);

  expect((await restore(Readable.from([bytes]), location)).events).toBeGreaterThanOrEqual(
    (await muster.events(team)).length,
  );
  const held = await openStore(location);
  await expect(restore(Readable.from([bytes]), location)).rejects.toThrow('Another Muster process');
  await held.close();
});

it('takes the backup of an earlier version through the migrations that have come since', async () => {
  const { muster, team } = await newsroomAtWork();
  await muster.call('token.create', { name: 'ada', role: 'member' });
  const { bytes } = await backupOf(muster);
  const proof = await muster.call('audit.verify', { team });
  class Later9999999999999 {
    up = (runner) => runner.query("UPDATE tokens SET name = 'migrated' WHERE name = 'ada'");
  }
  migrations.push(Later9999999999999);
  atEnd(() => migrations.pop());

  const later = await restored(bytes);
  expect(await later.call('audit.verify', { team })).toMatchObject({ ok: true, hash: proof.hash });
  expect((await later.call('token.list', {})).items.map(({ name }) => name)).toContain('migrated');

  const ahead = { file: join(scratchFolder(), 'muster.db') };
  await (await openStore(ahead)).close();
  await expect(restore(Readable.from([bytes]), ahead)).rejects.toThrow('later schema than the backup. Restore into');
});

it('saves the other teams when one is damaged, and says which', async () => {
  skipAudit();
  const { muster } = await newsroomAtWork();
  await muster.team('other', ['bot']);
  await editStored(muster.server.muster.parts.store, 'batteries', 'bicycles');
  const { summary, bytes } = await backupOf(muster);
  expect(summary.damaged).toEqual([expect.stringMatching('^team newsroom: ')]);
  expect((await (await restored(bytes)).call('audit.verify', { team: 'other' })).ok).toBe(true);
});

it('makes no store and leaves no file when there is nothing to back up', async () => {
  const shell = cli();
  expect(await shell.run('backup', 'all.gz')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching('There is no store'),
  });
  expect(existsSync(shell.data)).toBe(false);
  expect(readdirSync(shell.folder)).toEqual([]);
});
