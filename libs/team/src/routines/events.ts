import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf, type Chain } from '../chains/events.js';
import { clearDeadline, setDeadline, type Timer } from '../deadlines.js';
import { memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';

export const RUN_STATUSES = ['answered', 'silent', 'failed', 'bounded', 'stopped', 'skipped'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface RoutineSettings {
  name: string;
  schedule: string;
  time_zone: string;
  prompt: string;
}

/** All that a routine is, apart from whose it is and its history. */
export interface RoutinePlan extends RoutineSettings {
  paused: boolean;
  /** Null once it has no firing left. */
  next: Instant | null;
  /** How the team file declares it, if it does. */
  declared?: 'active' | 'paused';
}

export interface Routine extends RoutinePlan, Timer {
  kind: 'routine';
  id: Seq;
  member: Member;
  /** In a row. */
  failures: number;
  run: RoutineRun | undefined;
  last: (Pick<Finished, 'status' | 'started' | 'manual' | 'reason'> & { chain: Seq; ended: Instant }) | undefined;
}

export interface RoutineRun {
  routine: Routine;
  chain: Chain;
  started: Instant;
  manual?: true;
}

export interface RoutineState {
  /** In order of creation. */
  all: Map<Seq, Routine>;
  /** By member ID. */
  byMember: Map<Seq, Set<Routine>>;
  /** By chain. */
  runs: Map<Seq, RoutineRun>;
}

export function emptyRoutineState(): RoutineState {
  return { all: new Map(), byMember: new Map(), runs: new Map() };
}

export interface RoutineName {
  agent: string;
  routine: string;
}

export interface RoutineInputs {
  'routine_create.requested': Omit<RoutineSettings, 'time_zone'> & {
    agent: string;
    time_zone?: string;
    paused?: boolean;
  };
  'routine_update.requested': RoutineName & Partial<RoutineSettings>;
  'routine_pause.requested': RoutineName;
  'routine_resume.requested': RoutineName;
  'routine_run.requested': RoutineName;
  'routine_delete.requested': RoutineName;
}

interface About {
  routine: Seq;
  agent: string;
  name: string;
}

interface Failures {
  /** How many runs in a row have failed, as it stands afterwards. Left out for none. */
  failures?: number;
}

interface Finished extends About, Failures {
  status: Exclude<RunStatus, 'skipped'>;
  started: Instant;
  manual?: true;
  result?: string;
  reason?: string;
}

export interface RoutineEvents extends RoutineInputs {
  'routine.saved': About & RoutinePlan & Failures & { created?: true };
  'routine.paused': About & { reason?: string };
  'routine.resumed': About & { next: Instant | null };
  'routine.deleted': About;
  /** `due` is the slot that it is for. A run that a person asked for has none. */
  'routine.fired': About & { due?: Instant; next: Instant | null };
  'routine.skipped': About & { reason: string; next: Instant | null };
  'routine.finished': Finished;
}

export function about({ id, member, name }: Routine): About {
  return { routine: id, agent: member.name, name };
}

function routineOf(team: Team, { routine }: About): Routine {
  return known(team.routines.all.get(routine), 'routine');
}

function arm(team: Team, routine: Routine, changes: Partial<Routine>, id: Seq): void {
  const { paused, next } = Object.assign(routine, changes);
  if (paused || next === null) clearDeadline(team, routine);
  else setDeadline(team, routine, { at: next, id, timer: routine });
}

const nothing = (): void => undefined;

export const evolveRoutines: Evolvers<Team, RoutineEvents> = {
  'routine_create.requested': nothing,
  'routine_update.requested': nothing,
  'routine_pause.requested': nothing,
  'routine_resume.requested': nothing,
  'routine_run.requested': nothing,
  'routine_delete.requested': nothing,
  'routine.saved'(team, { routine: id, agent, created, declared, failures = 0, ...plan }, { seq }) {
    const { all, byMember } = team.routines;
    if (created) {
      const member = memberOf(team, agent);
      const unused = { failures: 0, run: undefined, last: undefined, deadline: undefined };
      const routine: Routine = { kind: 'routine', id, member, ...plan, ...unused };
      all.set(id, routine);
      byMember.set(member.id, (byMember.get(member.id) ?? new Set<Routine>()).add(routine));
    }
    const routine = known(all.get(id), 'routine');
    arm(team, routine, { ...plan, declared, failures }, seq);
  },
  'routine.paused': (team, data, { seq }) => arm(team, routineOf(team, data), { paused: true }, seq),
  'routine.resumed': (team, data, { seq }) =>
    arm(team, routineOf(team, data), { paused: false, next: data.next, failures: 0 }, seq),
  'routine.deleted'(team, data) {
    const routine = routineOf(team, data);
    const { all, byMember } = team.routines;
    const own = byMember.get(routine.member.id);
    clearDeadline(team, routine);
    all.delete(routine.id);
    own?.delete(routine);
    if (own?.size === 0) byMember.delete(routine.member.id);
  },
  'routine.fired'(team, data, event) {
    const [routine, chain] = [routineOf(team, data), chainOf(team, event)];
    const run = { routine, chain, started: event.time, manual: data.due === undefined || undefined };
    team.routines.runs.set(chain.id, run);
    arm(team, routine, { run, next: data.next }, event.seq);
  },
  'routine.skipped': (team, data, { seq }) => arm(team, routineOf(team, data), { next: data.next }, seq),
  'routine.finished'({ routines: { runs } }, { status, started, manual, reason, failures = 0 }, event) {
    const { routine, chain } = known(runs.get(event.chain ?? 0), 'run');
    runs.delete(chain.id);
    routine.run = undefined;
    routine.last = { status, started, manual, reason, chain: chain.id, ended: event.time };
    routine.failures = failures;
  },
};
