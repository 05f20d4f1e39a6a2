import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { restore, writeBackup } from '#lib/audit';
import { scratchFolder } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { building, QUICK_PLAN, repository, serveMissions } from './harness/missions.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';

/** A server with one team. `put` writes beside its workspace, which is the folder `files`. */
async function desk() {
  const muster = await serve();
  await muster.team('desk', ['ann']);
  await muster.call('workspace.write', { team: 'desk', path: '보고 "1".md', data: btoa('Hello') });
  const { id } = await muster.call('team.get', { team: 'desk' });
  const root = join(muster.server.config.data, 'workspaces');
  const life = join(id, readdirSync(join(root, id))[0]);
  const put = (path, content, mode) => {
    mkdirSync(dirname(join(root, life, path)), { recursive: true });
    writeFileSync(join(root, life, path), content, { mode });
  };
  return { ...muster, root, life, put };
}

async function backupOf({ call }, files = (after) => call('backup.files', { after })) {
  const output = new PassThrough();
  const source = { plan: () => call('backup.plan', {}), read: (table, after) => call('backup.read', { table, after }) };
  return (await Promise.all([writeBackup({ ...source, files }, output), buffer(output)]))[1];
}

const restoreTo = (data, bytes, target = { workspaces: join(data, 'workspaces') }) =>
  restore(Readable.from([bytes]), { file: join(data, 'muster.db') }, target);

it("takes the teams' files along as they are, follows no link, and leaves logins out", async () => {
  const muster = await desk();
  const large = randomBytes(2_000_000);
  muster.put('files/a/large.bin', large);
  muster.put('files/empty', '');
  muster.put('files/node_modules/.bin/run', '#!/bin/sh', 0o700);
  muster.put('private/mcp%20notes/graph.json', '{}');
  muster.put('private/mcp%20crm%20digest/token', 'login');
  muster.put('private/screen-4/Cookies', 'login');
  symlinkSync(muster.server.config.data, join(muster.root, muster.life, 'files/out'));

  const old = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  expect(await old.json('backup', 'all.gz')).toMatchObject({ files: 5, unreadable: [] });
  const home = cli();
  expect(await home.json('restore', join(old.folder, 'all.gz'))).toMatchObject({ files: 5, kept: 0 });
  const at = (path) => join(home.data, 'workspaces', muster.life, path);
  expect(readFileSync(at('files/a/large.bin')).equals(large)).toBe(true);
  expect(statSync(at('files/node_modules/.bin/run')).mode & 0o777).toBe(0o700);
  expect(readlinkSync(at('files/out'))).toBe(muster.server.config.data);
  expect(readdirSync(at('private'))).toEqual(['mcp%20notes']);
  const { call } = await serve({ data: home.data });
  expect(atob((await call('workspace.read', { team: 'desk', path: '보고 "1".md' })).data)).toBe('Hello');
});

it('leaves no file of a backup that is cut off, and none that was there is replaced', async () => {
  const muster = await desk();
  const bytes = await backupOf(muster);
  const [data, workspaces] = [scratchFolder(), scratchFolder()];
  await expect(restoreTo(data, bytes.subarray(0, -8), { workspaces })).rejects.toThrow('not a whole Muster backup');
  expect(readdirSync(workspaces)).toEqual([]);
  await expect(restoreTo(data, bytes, {})).rejects.toThrow('Set MUSTER_WORKSPACES');
  expect(await restoreTo(scratchFolder(), bytes, { files: false })).toMatchObject({ files: 0 });
  muster.put('files/보고 "1".md', 'Newer');
  expect(await restoreTo(data, bytes, { workspaces: muster.root })).toMatchObject({ kept: 1 });
  expect(readFileSync(join(muster.root, muster.life, 'files/보고 "1".md'), 'utf8')).toBe('Newer');
});

it('writes nothing through a link or a path that leads out', async () => {
  const muster = await desk();
  const outside = scratchFolder();
  const { items } = await muster.call('backup.files', {});
  const files = `${muster.life}/files`;
  const link = { path: `${files}/out`, type: 'link', target: outside };
  const toFile = { ...link, target: join(outside, 'x') };
  const file = (path, offset = 0) => ({ path: `${files}/${path}`, type: 'file', offset, data: btoa('x') });
  for (const bad of [[link, file('out/x')], [toFile, file('out')], [toFile, file('out', 1)], [file('../../../../x')]]) {
    const bytes = await backupOf(muster, async () => ({ items: [...items, ...bad], next: null }));
    const data = scratchFolder();
    await expect(restoreTo(data, bytes)).rejects.toThrow(/No backup has a file|EEXIST/);
    expect([readdirSync(outside), existsSync(join(data, 'workspaces/x'))]).toEqual([[], false]);
  }
});

describeWith(['git', 'bwrap', 'socat'], 'a mission on a repository', () => {
  it('goes on to its branch after a restore', async () => {
    const repo = repository({ 'README.md': 'A shop' });
    const script = { plan: QUICK_PLAN, triage: { kind: 'code' } };
    const old = await serveMissions({ ...script, steps: { task: building } });
    await old.call('mission.start', { goal: 'Do it.', name: 'job', yes: true, repo: repo.path });
    for await (const { type } of old.client.follow({ team: 'job', after: 0 })) if (type === 'task.claimed') break;
    await old.call('team.pause', { team: 'job' });
    const bytes = await backupOf(old);
    await old.server.close();

    const data = scratchFolder();
    await restoreTo(data, bytes);
    const moved = await serveMissions({ ...script, steps: { task: building } }, { data });
    await moved.call('team.resume', { team: 'job' });
    expect(await moved.outcome()).toMatchObject({ status: 'done' });
    expect(repo.git('ls-tree', '-r', '--name-only', 'muster-job')).toBe('README.md\nsrc/api.js\nsrc/client.js');
  }, 240_000);
});
