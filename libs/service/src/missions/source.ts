import { realpath } from 'node:fs/promises';
import { isAbsolute, sep } from 'node:path';
import { Refusal } from '#lib/rules';
import { git, gitText } from './git.js';

/** `git merge-tree --write-tree` merges with no working tree. */
const OLDEST_GIT = [2, 38] as const;
const MOST_NAMESAKES = 100;

export async function requireGit(): Promise<void> {
  const version = await gitText('/', ['version']);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if ((major - OLDEST_GIT[0] || minor - OLDEST_GIT[1]) < 0)
    throw new Error(`Missions need git ${OLDEST_GIT.join('.')} or later, and the server has ${version}.`);
}

/** Checks the folder that the person named. It gives the repository's real path, and what they should know. */
export async function inspectRepo(given: string, workspaces: string): Promise<{ repo: string; notes: string[] }> {
  const refuse = (problem: string): never => {
    throw new Refusal('invalid', `${JSON.stringify(given)} ${problem}`);
  };
  if (!isAbsolute(given)) refuse('must be an absolute path on the server.');
  const folder = await realpath(given).catch(() => refuse('does not exist on the server.'));
  if ((folder + sep).startsWith((await realpath(workspaces).catch(() => workspaces)) + sep))
    refuse("is among the teams' files, which agents write. Clone it to another folder first.");
  const repo = await gitText(folder, ['rev-parse', '--show-toplevel']).catch((error: Error) =>
    refuse(`is not the working tree of a git repository. Run "git init" there, and commit. (${error.message})`),
  );
  if (repo !== folder) refuse(`is only a folder within the repository ${repo}. Name that one.`);
  await git(repo, ['rev-parse', '--verify', 'HEAD^{commit}']).catch(() => refuse('has no commit yet. Commit first.'));

  const status = await gitText(repo, ['status', '--porcelain', '--ignore-submodules=all']);
  const count = status === '' ? 0 : status.split('\n').length;
  const note = `${repo} has uncommitted changes in ${count} ${count === 1 ? 'path' : 'paths'}. The mission starts from the last commit, and does not see them.`;
  return { repo, notes: count > 0 ? [note] : [] };
}

/** Gives the commit a branch in `repo`, and its name. It only ever creates one, so no branch of the person's moves. */
export async function addBranch(repo: string, wanted: string, commit: string, signal: AbortSignal): Promise<string> {
  const stem = `muster-${wanted.replace(/[^\p{L}\p{M}\p{N}_]+/gu, '-')}`;
  for (let count = 1; count <= MOST_NAMESAKES; count++) {
    const branch = count === 1 ? stem : `${stem}.${count}`;
    const ref = `refs/heads/${branch}`;
    const found = await gitText(repo, ['rev-parse', '--verify', '--quiet', ref], { signal, allow: 1 });
    if (found === '') await git(repo, ['update-ref', ref, commit, ''], { signal });
    if (found === '' || found === commit) return branch;
  }
  throw new Error(`${repo} has ${MOST_NAMESAKES} branches named like ${stem}. Delete some.`);
}
