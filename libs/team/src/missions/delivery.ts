import { known } from '#lib/rules';
import { cancelChain } from '../chains/ending.js';
import { MAIN_THREAD, type TeamDecision } from '../team.js';
import { abandonJobs, announce, isRunning, record, signal, startJob } from './course.js';
import { finalFiles, WORKSPACE } from './documents.js';
import { isSettled, type Delivered, type Mission, type Result } from './mission.js';

const MOST_MISSING = 200;
const CHAIN_ENDINGS = { done: 'settled', partial: 'bounded', failed: 'failed', stopped: 'stopped' } as const;

/** First the branch and the scorecard are made, and then the workspace is written. */
export function keepDelivery(d: TeamDecision, m: Mission): void {
  if (isRunning(d.state, 'mission.deliver') || isRunning(d.state, 'mission.write_last')) return;
  if (m.run.result) return startJob(d, 'mission.write_last', {});
  abandonJobs(d, ({ job }) => job === 'mission.write');
  const { base, head } = m.git ?? {};
  const name = `${d.state.settings.name}${m.run.number > 1 ? `-${m.run.number}` : ''}`;
  const branch = base && head && head !== base ? { repo: m.charter.repo, name, base, head } : undefined;
  startJob(d, 'mission.deliver', { since: m.began.seq, branch });
}

function missingOf(m: Mission): string[] {
  const open = [...m.works.values()].filter((work) => !isSettled(work));
  const tasks = open.slice(0, MOST_MISSING).map(({ spec }) => `${spec.name}: ${spec.subject}`);
  const more = open.length > tasks.length ? [`${open.length - tasks.length} more tasks`] : [];
  const gate =
    m.run.summary === undefined
      ? [m.works.size > 0 ? 'The gate and the integration' : 'A plan, and all of the work']
      : [];
  return [...tasks, ...more, ...m.run.shortfall, ...gate];
}

/** `problem` is why the result could not be handed over. A mission is `done` only if it went the whole way. */
export function conclude(d: TeamDecision, m: Mission, delivered: Delivered, problem?: string): void {
  const { halted, shortfall, summary, commandsPassed } = m.run;
  const fault = problem ?? (shortfall.length > 0 ? 'The rubric is still not met after its last revision.' : undefined);
  const { verified, unsettled } = m.counts;
  const files = [...finalFiles(m).keys(), ...(delivered.branch ? ['result.diff'] : [])];
  const result: Result = {
    ...delivered,
    status: halted?.ending ?? (fault === undefined ? 'done' : 'partial'),
    summary: summary ?? `${verified} of ${verified + unsettled} tasks are verified.`,
    reason: [halted?.reason, fault].filter(Boolean).join(' ') || undefined,
    missing: missingOf(m),
    excused: commandsPassed ? [...m.failing] : [],
    files: files.map((name) => `${WORKSPACE}/final/${name}`),
  };
  record(d, 'mission.concluded', result);
}

export function end(d: TeamDecision, m: Mission): void {
  const { status, summary, reason } = known(m.run.result, 'result');
  const { name } = d.state.settings;
  const chain = d.state.chains.get(m.run.chain);
  const ask = m.works.size > 0 ? '\nIs it what you wanted? Feedback starts a revision.' : '';
  announce(d, `The mission has ended: ${status}. ${reason ? `${reason}\n` : ''}${summary}${ask}`);
  signal(d, 'delivered');
  record(d, 'mission.ended', { status, turns: chain?.usage.turns ?? 0 });
  record(d, 'attention.requested', {
    reason: 'mission',
    text: `${name} has ended: ${status}.${ask}`,
    thread: MAIN_THREAD,
  });
  if (!chain) return;
  // Only somebody who is no member of the mission can still be at work in its chain.
  if (chain.turns.size + chain.wakes.size > 0) return cancelChain(d, chain, 'stopped', 'The mission is over.');
  record(d, 'chain.ended', { status: CHAIN_ENDINGS[status], result: summary, reason, usage: { ...chain.usage } });
}
