import { excerpt } from '#lib/json';
import type { Seq } from '#lib/rules';
import {
  allFiles,
  requireMission,
  roundFiles,
  Scorer,
  smmFiles,
  type CommandFailure,
  type MissionJobs,
  type Scorecard,
  type Toolchain,
} from '#lib/team';
import { runToolchain } from './commands.js';
import type { Repository } from './repository.js';
import type { Site } from './site.js';
import { addBranch, requireGit } from './source.js';

const MOST_CHANGED = 5000;
const SHOWN_DIFF = 40_000;
const EVENTS_AT_ONCE = 2000;

export type Jobs = {
  [Job in keyof MissionJobs]: (input: MissionJobs[Job]['input'], site: Site) => Promise<MissionJobs[Job]['output']>;
};

/** Runs the commands in a fresh checkout, so that nothing counts but what is committed. */
async function check(site: Site, toolchain: Toolchain, head: string, staged?: string): Promise<CommandFailure[]> {
  const [repository, checkout] = [await site.repository(), site.checkout(toolchain.folder)];
  await Promise.all([site.sweep(), checkout.fill(repository, head, staged)]);
  return runToolchain(checkout, toolchain, () => repository.files(head));
}

async function diffstat(repository: Repository, base: string, head: string): Promise<string> {
  return (await repository.diff(base, head, '--stat=100', '--stat-count=100')).toString().trimEnd();
}

async function score({ context: { host } }: Site, since: Seq): Promise<Scorecard> {
  const scorer = new Scorer();
  for (let after = since; ;) {
    const events = await host.journal.after(after, EVENTS_AT_ONCE);
    for (const event of events) scorer.add(event);
    if (events.length === 0) return scorer.scorecard;
    after = events.at(-1)?.seq ?? after;
  }
}

export const JOBS: Jobs = {
  async 'mission.open'({ folder, repo, head, archive }, site) {
    if (archive !== undefined) await site.archive(archive);
    const base = repo === undefined ? undefined : await (await site.repository()).begin(repo);
    const commit = head ?? base;
    await (commit === undefined ? site.make(folder) : site.checkout(folder).fill(await site.repository(), commit));
    return base === undefined ? {} : { base };
  },

  async 'mission.baseline'({ head, ...toolchain }, site) {
    await requireGit();
    const base = head ?? (await (await site.repository()).begin(undefined));
    // In an empty repository there is nothing to set up yet.
    return { base, failures: await check(site, head ? toolchain : { ...toolchain, setup: undefined }, base) };
  },

  async 'mission.cut'({ head, change, ...toolchain }, site) {
    const earlier = change === undefined ? undefined : await (await site.repository()).put(change, head);
    const [failure] = await check(site, toolchain, head, earlier?.commit);
    if (toolchain.setup) await site.checkout(toolchain.folder).ignoreTheRest();
    return {
      ...(earlier?.conflicts.length ? { conflicts: earlier.conflicts } : {}),
      ...(failure ? { setup_failed: failure.output } : {}),
    };
  },

  async 'mission.collect'({ folder, base, ...authorship }, site) {
    const repository = await site.repository();
    const commit = await repository.commit(await site.checkout(folder).snapshot(repository, base), [base], authorship);
    const [paths, diff] = await Promise.all([repository.changedPaths(base, commit), repository.diff(base, commit)]);
    if (paths.length > MOST_CHANGED)
      throw new Error(`${paths.length} files changed. Put what is built or installed in .gitignore.`);
    return { commit, paths, diff: excerpt(diff.toString(), SHOWN_DIFF) };
  },

  async 'mission.merge'({ head: start, changes, ...toolchain }, site) {
    const repository = await site.repository();
    let head = start;
    for (const { task, commit: change } of changes) {
      const { commit, conflicts } = await repository.put(change, head);
      if (conflicts.length > 0) return { conflict: { task, paths: conflicts } };
      if ((await repository.changedPaths(head, commit)).length > 0) head = commit;
    }
    return { head, failures: toolchain.commands.length > 0 ? await check(site, toolchain, head) : [] };
  },

  async 'mission.gate'({ head, base, ...toolchain }, site) {
    return {
      failures: await check(site, toolchain, head),
      diffstat: await diffstat(await site.repository(), base, head),
    };
  },

  'mission.score': ({ since }, site) => score(site, since),

  async 'mission.deliver'({ since, branch: wanted }, site) {
    const scorecard = await score(site, since);
    if (!wanted) return { scorecard };
    const { repo, name, base, head } = wanted;
    const own = await site.repository();
    const repository = repo ?? own.path;
    try {
      if (repo) await own.send(head, base, repo);
      const branch = await addBranch(repository, name, head, site.context.signal);
      return { scorecard, branch, repository, diffstat: await diffstat(own, base, head) };
    } catch (error) {
      // The person's repository may have gone meanwhile, and the work must not go with it.
      const branch = await addBranch(own.path, name, head, site.context.signal);
      const problem = `The branch could not be put in ${repository}: ${(error as Error).message}`;
      return { scorecard, branch, repository: own.path, diffstat: await diffstat(own, base, head), problem };
    }
  },

  async 'mission.write'({ part }, site) {
    const { host } = site.context;
    await site.write(
      await host.read((team) =>
        part === 'smm' ? smmFiles(team, requireMission(team)) : roundFiles(requireMission(team), part),
      ),
    );
    return null;
  },

  async 'mission.write_last'(_, site) {
    const { host } = site.context;
    const documents: Map<string, string | Uint8Array> = await host.read((team) => allFiles(team, requireMission(team)));
    const { git, run } = requireMission(host.state);
    if (git && run.result?.branch)
      documents.set('final/result.diff', await (await site.repository()).diff(git.base, git.head, '--binary'));
    await site.clearResult();
    await Promise.all([site.write(documents, (path) => !path.startsWith('final/')), site.sweep()]);
    return null;
  },
};
