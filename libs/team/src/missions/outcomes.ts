import type { Capability } from '../capability.js';
import type { Errand } from '../errands/events.js';
import type { TeamDecision } from '../team.js';
import { takeBaseline } from './baseline.js';
import { newFolder, note, record, signal, startJob } from './course.js';
import { conclude, end } from './delivery.js';
import { takeGate } from './gate.js';
import { halt } from './halting.js';
import type { Jobs } from './jobs.js';
import { missionOf, type Mission } from './mission.js';
import { seatOf } from './seat-events.js';
import { seatMember } from './seats.js';
import { LEAD } from './vocabulary.js';
import { stillAt, takeChange, takeMerge } from './work/merges.js';
import { giveVerdict } from './work/verdicts.js';

type Outcomes = {
  [Job in keyof Jobs]: {
    ok?(d: TeamDecision, m: Mission, input: Jobs[Job]['input'], output: Jobs[Job]['output']): void;
    failed(d: TeamDecision, m: Mission, problem: string, input: Jobs[Job]['input']): void;
  };
};

/** No member can put right what goes wrong in these. */
function fatal(what: string): (d: TeamDecision, m: Mission, problem: string) => void {
  return (d, m, problem) => halt(d, m, 'failed', `${what}: ${problem}`);
}

const OUTCOMES: Outcomes = {
  'mission.open': {
    ok(d, m, { folder }, { base }) {
      record(d, 'mission.opened', { desk: folder, base });
      signal(d, 'opened');
      seatMember(d, m, seatOf(m, LEAD), 'active');
    },
    failed: fatal('The workspace could not be prepared'),
  },
  'mission.baseline': {
    ok: (d, m, _, found) => takeBaseline(d, m, found),
    failed: fatal('The baseline could not be recorded'),
  },
  'mission.cut': {
    ok(d, m, input, found) {
      const { task, folder, head: base } = input;
      if (stillAt(m, input, 'reserved')) record(d, 'mission.worktree_cut', { task, folder, base, ...found });
    },
    failed: fatal('A worktree could not be made'),
  },
  'mission.collect': {
    ok(d, m, input, found) {
      const work = stillAt(m, input, 'submitted');
      if (work) takeChange(d, m, work, found);
    },
    failed(d, m, problem, input) {
      const work = stillAt(m, input, 'submitted');
      const evidence = `The changes could not be taken from the worktree, and are lost. Do them again, and leave .git alone. ${problem}`;
      if (work) giveVerdict(d, m, work, { verdict: 'DRIFT', evidence, broken: ['worktree'] });
    },
  },
  'mission.merge': { ok: takeMerge, failed: fatal('A merge could not be made') },
  'mission.gate': {
    ok: (d, m, { folder }, found) => takeGate(d, m, folder, found),
    failed: fatal('The gate could not be run'),
  },
  'mission.score': {
    ok: (d, _m, _input, scorecard) => void record(d, 'mission.scored', scorecard),
    failed: fatal('The scorecard could not be computed'),
  },
  'mission.deliver': {
    ok(d, m, _, { scorecard, problem, ...delivered }) {
      record(d, 'mission.scored', scorecard);
      conclude(d, m, delivered, problem);
    },
    failed: (d, m, problem) => conclude(d, m, {}, `The result could not be delivered: ${problem}`),
  },
  'mission.write': { failed: (d, _, problem) => note(d, `The workspace could not be written: ${problem}`) },
  'mission.write_last': {
    ok: end,
    failed(d, m, problem) {
      const { branch, repository, diffstat } = m.run.result ?? {};
      conclude(d, m, { branch, repository, diffstat }, `The workspace could not be written: ${problem}`);
      end(d, m);
    },
  },
};

/** An errand's time also passes while the server is down or asleep, so the first time-out says nothing about it. */
function tryAgain(d: TeamDecision, { id, job, input }: Errand): boolean {
  const timedOut = d.events.some(({ type, data }) => type === 'errand.abandoned' && data.errand === id);
  if (!timedOut || input.again) return false;
  // What is left of the first attempt may still be writing there.
  const elsewhere = 'folder' in input && job !== 'mission.collect' && { folder: newFolder(d, 'again') };
  startJob(d, job as keyof Jobs, { ...input, ...elsewhere, again: true } as never);
  return true;
}

export const errandRules: Capability['errands'] = Object.fromEntries(
  Object.entries(OUTCOMES).map(([job, rules]) => [
    job,
    (d, errand, { status, result }) => {
      const [m, { input }] = [missionOf(d.state), errand];
      if (status === 'ok') rules.ok?.(d, m, input as never, result as never);
      else if (!tryAgain(d, errand)) rules.failed(d, m, result, input as never);
    },
  ]),
);
