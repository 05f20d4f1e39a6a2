import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Instant } from '#lib/rules';
import { git, gitText, type GitOptions } from './git.js';

/** This file goes before any `.gitattributes` that a member commits. */
const NO_ATTRIBUTES = '* !filter !merge !diff !text !eol !ident !working-tree-encoding !conflict-marker-size\n';
const QUIET_FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-renames', '--no-color'];
const MOST_PACK_BYTES = 512 * 1024 * 1024;

export interface Authorship {
  message: string;
  author: string;
  time: Instant;
}

/**
 * The mission's own bare repository, which no member can reach. Their work enters it only as objects that git has
 * checked. It has no branches to lock or move: the log says which commit is the head, so every step can be repeated.
 */
export class Repository {
  constructor(
    readonly path: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Takes the commit that the person's repository is at, or makes an empty one. */
  async begin(source: string | undefined): Promise<string> {
    const format = source ? await gitText(source, ['rev-parse', '--show-object-format']) : 'sha1';
    await this.run(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, '.']);
    await mkdir(join(this.path, 'info'), { recursive: true });
    await writeFile(join(this.path, 'info', 'attributes'), NO_ATTRIBUTES);
    if (!source) return this.commit(await this.run(['mktree']), [], { message: 'Begin', author: 'muster', time: 0 });
    const base = await gitText(source, ['rev-parse', '--verify', 'HEAD^{commit}']);
    // No step needs the history, which may be large, and which a partial clone does not have.
    await this.run([...QUIET_FETCH, '--depth=1', source, base]);
    return base;
  }

  async receive(pack: Readable): Promise<void> {
    await this.run(['unpack-objects', '-q', '--strict', `--max-input-size=${MOST_PACK_BYTES}`], { input: pack });
  }

  commit(tree: string, parents: string[], { message, author, time }: Authorship): Promise<string> {
    const date = `@${Math.floor(time / 1000)} +0000`;
    const env = Object.fromEntries(
      ['AUTHOR', 'COMMITTER'].flatMap((who) => [
        [`GIT_${who}_NAME`, author],
        [`GIT_${who}_EMAIL`, 'mission@muster.invalid'],
        [`GIT_${who}_DATE`, date],
      ]),
    );
    const args = ['commit-tree', `${tree}^{tree}`, ...parents.flatMap((parent) => ['-p', parent])];
    return this.run(args, { env, input: `${message.replaceAll('\0', '')}\n` });
  }

  /** The change as one commit on top of `head`. Where it conflicts, its files have markers. */
  async put(change: string, head: string): Promise<{ commit: string; conflicts: string[] }> {
    const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', head, change];
    const [tree = '', ...conflicts] = names(await this.run(args, { allow: 1 }));
    const [author = '', seconds, message = ''] = (
      await this.run(['log', '-1', '--format=%an%x00%at%x00%B', change])
    ).split('\0');
    return { commit: await this.commit(tree, [head], { author, message, time: Number(seconds) * 1000 }), conflicts };
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return names(await this.run([...PLAIN_DIFF, '--name-only', '-z', from, to]));
  }

  diff(from: string, to: string, ...options: string[]): Promise<Buffer> {
    return git(this.path, [...PLAIN_DIFF, ...options, from, to], { signal: this.signal });
  }

  async files(commit: string): Promise<string[]> {
    return names(await this.run(['ls-tree', '-r', '--name-only', '-z', commit]));
  }

  /** Copies the commit's objects into the person's repository, and nothing else. That must still have `base`. */
  async send(commit: string, base: string, repo: string): Promise<void> {
    await git(repo, ['rev-list', '--quiet', base], { signal: this.signal });
    await git(repo, [...QUIET_FETCH, this.path, commit], { signal: this.signal });
  }

  private run(args: string[], options: GitOptions = {}): Promise<string> {
    return gitText(this.path, args, { ...options, signal: this.signal, env: { GIT_DIR: this.path, ...options.env } });
  }
}

function names(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
