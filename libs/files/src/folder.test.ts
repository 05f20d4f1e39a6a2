import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { atEnd, scratchFolder } from '../../../test/harness/cleanup.js';
import { Folder } from './folder.js';

function setUp() {
  const top = fs.realpathSync(scratchFolder());
  const [inside, outside] = [join(top, 'inside'), join(top, 'inside-not')];
  for (const path of [inside, outside]) fs.mkdirSync(path);
  fs.writeFileSync(join(outside, 'secret'), 'theirs');
  const isUntouched = () => fs.readdirSync(outside).join() === 'secret' && text(join(outside, 'secret')) === 'theirs';
  return { folder: new Folder(inside), inside, outside, isUntouched };
}

const text = (path) => fs.readFileSync(path, 'utf8');

async function listed(folder, path = '.', options) {
  const paths = [];
  await folder.walk(path, (entry) => paths.push(entry.path) > 0, options);
  return paths;
}

it('lets no path and no link lead out', async () => {
  const { folder, inside, outside, isUntouched } = setUp();
  fs.mkdirSync(join(inside, 'a'));
  fs.symlinkSync(outside, join(inside, 'absolute'));
  fs.symlinkSync('../../inside-not', join(inside, 'a/relative'));
  fs.symlinkSync('a/relative/secret', join(inside, 'last'));
  fs.symlinkSync(join(outside, 'new'), join(inside, 'dangling'));
  const ways = ['../inside-not', 'a/../../inside-not', outside, `${inside}/../inside-not`, 'absolute', 'a/relative'];
  for (const path of [...ways.map((way) => `${way}/secret`), 'last', 'dangling']) {
    await expect(folder.read(path, 100)).rejects.toThrow('leads out of the workspace');
    await expect(folder.write(path, 'mine')).rejects.toThrow('leads out of the workspace');
  }
  for (const way of ways) {
    await expect(listed(folder, way)).rejects.toThrow('leads out');
    await expect(folder.remove(`${way}/secret`)).rejects.toThrow('leads out');
  }
  await expect(new Folder(inside, 'absolute').read('secret', 100)).rejects.toThrow('not a directory');
  await expect(new Folder(inside, 'a').read('../last', 100)).rejects.toThrow('leads out');
  expect(await listed(folder)).toEqual(['a', 'a/relative', 'absolute', 'dangling', 'last']);
  for (const path of ['a', 'absolute']) await folder.remove(path);
  expect(await listed(folder)).toEqual(['dangling', 'last']);
  expect(isUntouched()).toBe(true);
});

it('follows links that stay inside, and keeps a script executable', async () => {
  const { folder, inside } = setUp();
  await folder.write('bin/run', 'old');
  fs.chmodSync(join(inside, 'bin/run'), 0o755);
  fs.symlinkSync(join(inside, 'bin'), join(inside, 'tools'));
  await folder.write('tools/../bin/run', 'new');
  expect(String(await folder.read(`${inside}/tools/run`, 3))).toBe('new');
  expect(fs.statSync(join(inside, 'bin/run')).mode & 0o777).toBe(0o755);
  expect(await folder.write('bin/run', 'other', { keep: true })).toBe(false);
  expect(await listed(folder, 'bin')).toEqual(['bin/run']);
});

it('refuses a FIFO, a loop, a folder and too much, by the name that it was given', async () => {
  const { folder, inside } = setUp();
  execFileSync('mkfifo', [join(inside, 'pipe')]);
  fs.symlinkSync('loop', join(inside, 'loop'));
  await folder.write('a/b', 'four');
  await expect(folder.read('pipe', 9)).rejects.toThrow('"pipe" is no regular file.');
  await expect(folder.write('pipe', '')).rejects.toThrow('"pipe" is no regular file.');
  await expect(listed(folder, 'pipe')).rejects.toThrow('"pipe": not a directory.');
  await expect(folder.read('loop', 9)).rejects.toThrow('too many links');
  await expect(folder.read('a', 9)).rejects.toThrow('"a" is a folder.');
  await expect(folder.read('a/b', 3)).rejects.toThrow('has 4 bytes, and the limit is 3');
  await expect(folder.read('a/c', 3)).rejects.toMatchObject({ code: 'not_found' });
  for (const root of ['.', 'a/..', inside]) await expect(folder.remove(root)).rejects.toThrow('Name a file');
  expect(await listed(folder, 'a')).toEqual(['a/b']);
});

it('goes on with a listing from any entry', async () => {
  const { folder } = setUp();
  for (const path of ['a/x/1', 'a/y', 'a.txt', 'a-b', 'b/.git/HEAD', 'b/z']) await folder.write(path, '');
  const all = await listed(folder);
  expect(all).toEqual(['a', 'a/x', 'a/x/1', 'a/y', 'a-b', 'a.txt', 'b', 'b/.git', 'b/z']);
  for (const [at, after] of all.entries()) expect(await listed(folder, '.', { after })).toEqual(all.slice(at + 1));
});

(process.platform === 'linux' ? it : it.skip)(
  'stays inside while another process swaps a folder for a link',
  async () => {
    const { folder, inside, outside, isUntouched } = setUp();
    await folder.write('real/secret', 'mine');
    fs.symlinkSync(outside, join(inside, 'link'));
    const swapping = `for (const fs = require('fs');;) for (const name of ['real', 'link']) {
    fs.renameSync(name, 'it'); fs.statSync('it'); fs.renameSync('it', name);
  }`;
    const swapper = spawn(process.execPath, ['-e', swapping], { cwd: inside, stdio: 'ignore' });
    const exited = once(swapper, 'exit');
    atEnd(() => swapper.kill('SIGKILL') && exited);
    const seen = { mine: 0, theirs: 0, refused: 0 };
    while (seen.mine < 30 || seen.refused < 30) {
      await folder.read('it/secret', 100).then(
        (data) => seen[String(data)]++,
        (error) => (seen.refused += Number(error.code === 'invalid')),
      );
    }
    expect(seen.theirs).toBe(0);
    expect(isUntouched()).toBe(true);
  },
);

(process.platform === 'linux' ? it : it.skip)('removes a locked folder and a name that is not UTF-8', async () => {
  const { folder, inside } = setUp();
  fs.mkdirSync(join(inside, 'old/locked'), { recursive: true });
  fs.writeFileSync(Buffer.concat([Buffer.from(join(inside, 'old/locked/caf')), Buffer.of(0xe9)]), '');
  fs.chmodSync(join(inside, 'old/locked'), 0);
  await folder.remove('old');
  expect(fs.readdirSync(inside)).toEqual([]);
});
