import { Folder } from '#lib/files';
import { excerpt } from '#lib/json';
import { isRefusal } from '#lib/rules';
import type { Outcome, RunOptions, Sandbox } from '#lib/sandbox';
import type { Repository } from './repository.js';

/** What members install or tools leave behind, and a new repository does not ignore yet. */
const NEVER_WORK = ['node_modules', '__pycache__', '.venv'];

/** $1 is the mission's repository, $2 the commit for HEAD, and $3 the commit whose files are checked out. */
const CHECK_OUT = `set -e
git init --quiet --template= --initial-branch=work --object-format="$4" .
git fetch --quiet --no-tags --depth=2 "$1" "$3"
git reset --quiet --hard "$3"
git reset --quiet --soft "$2"
mkdir -p .git/info
printf '%s/\\n' ${NEVER_WORK.join(' ')} > .git/info/exclude`;

/** What the set-up has made is no work of a member's, even in a repository that ignores nothing. */
const IGNORE_THE_REST = `others=$(git -c core.quotePath=false ls-files --others --directory --exclude-standard) &&
printf '%s\\n' "$others" | sed -e '/./!d' -e 's/[][*?\\\\]/\\\\&/g' -e 's,^,/,' >> .git/info/exclude`;

/** A run that was killed leaves its lock behind. */
const WRITE_TREE = 'rm -f .git/index.lock && git add --all && git write-tree';

export async function removeIfThere(workspace: Folder, path: string): Promise<void> {
  await workspace.remove(path).catch((error: unknown) => {
    if (!isRefusal(error, 'not_found')) throw error;
  });
}

/** A folder with a git repository of its own, where members and their code run. It is touched only in the sandbox. */
export class Checkout {
  readonly path: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly workspace: string,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    this.path = new Folder(workspace, folder).path;
  }

  /** Anything that an interrupted attempt left is removed first. */
  async clear(): Promise<void> {
    await removeIfThere(new Folder(this.workspace), this.folder);
    await new Folder(this.workspace, this.folder).make();
  }

  /** With `staged`, that commit's changes to `head` are there as work in progress. */
  async fill(repository: Repository, head: string, staged = head): Promise<void> {
    await this.clear();
    const format = head.length === 64 ? 'sha256' : 'sha1';
    const command = ['sh', '-c', CHECK_OUT, 'sh', repository.path, head, staged, format];
    await this.require({ command, mounts: [{ path: repository.path }] });
  }

  async ignoreTheRest(): Promise<void> {
    await this.require({ command: IGNORE_THE_REST });
  }

  /** Hands the files as they are now to the repository, and gives their tree. */
  async snapshot(repository: Repository, base: string): Promise<string> {
    const tree = (await this.require({ command: WRITE_TREE })).trim();
    if (!/^[\da-f]{40,64}$/.test(tree)) throw new Error('git gave no tree.');
    const command = ['git', 'pack-objects', '--quiet', '--revs', '--stdout'];
    const child = await this.sandbox.spawn({ command, folder: this.path, signal: this.signal });
    child.stdin.end(`${tree}\n^${base}^{tree}\n`);
    child.stderr.resume();
    await repository.receive(child.stdout).finally(() => child.kill());
    return tree;
  }

  run(options: Omit<RunOptions, 'folder' | 'signal'>): Promise<Outcome> {
    return this.sandbox.run({ ...options, folder: this.path, signal: this.signal });
  }

  private async require(options: Omit<RunOptions, 'folder' | 'signal'>): Promise<string> {
    const { code, stdout, output } = await this.run(options);
    if (code !== 0) throw new Error(excerpt(output.trim(), 1000) || `git ended with code ${code}.`);
    return stdout;
  }
}
