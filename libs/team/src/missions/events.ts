import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { clearDeadline, setDeadline, type Timer } from '../deadlines.js';
import type { Caps } from '../roster/limits.js';
import type { Team } from '../team.js';
import {
  missionOf,
  timeLeft,
  type Charter,
  type CommandFailure,
  type Debrief,
  type FinalFile,
  type Judgement,
  type Mission,
  type Result,
  type Run,
  type Terms,
} from './mission.js';
import type { Signal } from './phases.js';
import type { Plan } from './planning/schemas.js';
import { missionPolicy } from './policy.js';
import type { Scorecard } from './scorecard.js';
import { evolveSeats, type SeatEvents } from './seat-events.js';
import { SETUP, type Ending, type Kind, type MissionLimits, type Mode, type Phase } from './vocabulary.js';
import { evolveWork, type WorkEvents } from './work/events.js';

export interface MissionState {
  current?: Mission;
}

export function emptyMissionState(): MissionState {
  return {};
}

export interface MissionInputs {
  'mission_start.requested': Charter & { name: string; notes: string[]; caps?: Partial<Caps>; traceparent?: string };
  'mission_revise.requested': { feedback: string; traceparent?: string };
  'mission_say.requested': { text: string };
  'mission_overrule.requested': { kind?: Kind; mode?: Mode };
  'mission_answer.requested': { go_on: boolean };
  'mission_stop.requested': Record<string, never>;
}

interface CourseEvents {
  'mission.started': Charter;
  'mission.revised': { feedback: string };
  /** `until` ends the wait for the answers to the shutdown request. */
  'mission.entered': { phase: Phase; on: Signal; until?: Instant };
  'mission.noted': { text: string };
  'mission.opened': { desk: string; base?: string };
  'mission.triaged': { kind?: Kind; mode?: Mode; reason: string; by: string };
  /** A `draft` waits for the baseline. */
  'mission.planned': Terms & { limits: MissionLimits; draft?: Plan };
  'mission.plan_returned': { problem: string };
  'mission.baselined': { base: string; failures: CommandFailure[] };
  'mission.said': { message: Seq };
  'mission.heard': { messages: number };
  /** With `until`, the clock is wound to run till then. `waiting` says that it has stopped for a person. */
  'mission.clocked': { until?: Instant; waiting?: true };
  /** With `until`, the next check for stalls is due then. */
  'mission.patrolled': { until?: Instant };
  'mission.asked': { question: string; until: Instant };
  'mission.answered': { go_on: boolean };
  /** The gate's commands ran on the merged tree. `blocking` are the failures that nothing excuses. */
  'mission.gated': { folder: string; failing: string[]; blocking: string[]; diffstat: string };
  'mission.judged': Judgement;
  'mission.integrated': { summary: string; files?: FinalFile[] };
  'mission.scored': Scorecard;
  'mission.debriefed': Debrief;
  'mission.halted': { ending: Exclude<Ending, 'done'>; reason: string };
  'mission.concluded': Result;
  'mission.ended': { status: Ending; turns: number };
}

export interface MissionEvents extends MissionInputs, CourseEvents, SeatEvents, WorkEvents {}

function timer(kind: string): Timer {
  return { kind, deadline: undefined };
}

function newRun(number: number, since: Seq, chain: Seq | null, time: number): Run {
  const clock = { ...timer('mission.clock'), left: time };
  const fresh = { concerns: [], said: [], judged: 0, shortfall: [], commandsPassed: false, turns: 0 };
  return { number, since, chain: known(chain, 'chain'), clock, ...fresh };
}

function newMission(charter: Charter, run: Run, time: Instant): Mission {
  const { kind, mode, limits } = charter;
  return {
    charter,
    run,
    kind,
    mode,
    limits,
    began: { seq: run.since, time },
    phase: 'context',
    entered: run.since,
    notes: [],
    seats: new Map(),
    style: new Map(),
    rights: new Map(),
    decisions: [],
    contradictions: [],
    drawn: { task_map: 0, ownership: 0 },
    counts: { unsettled: 0, verified: 0, under_way: 0 },
    works: new Map(),
    named: new Map(),
    pool: [],
    cleared: new Set(),
    submitted: new Set(),
    reviews: new Set(),
    groups: new Map(),
    resting: new Map(),
    owners: new Map(),
    touched: new Map(),
    failing: new Set(),
    verdicts: [],
    rounds: [],
    drifts: new Map(),
    flags: [],
    openFlags: new Set(),
    returned: [],
    patrol: timer('mission.patrol'),
    wait: timer('mission.wait'),
  };
}

function setTimer(team: Team, waiter: Timer, at: Instant | undefined, id: Seq): void {
  if (at === undefined) clearDeadline(team, waiter);
  else setDeadline(team, waiter, { at, id, timer: waiter });
}

function holdChain(team: Team, { chain, since }: Run, forPerson = false): void {
  team.chains.get(chain)?.holds.set(since, { what: 'the mission', forPerson });
}

const nothing = (): void => undefined;

export const evolveMissions: Evolvers<Team, MissionEvents> = {
  ...evolveSeats,
  ...evolveWork,
  'mission_start.requested': nothing,
  'mission_revise.requested': nothing,
  'mission_say.requested': nothing,
  'mission_overrule.requested': nothing,
  'mission_answer.requested': nothing,
  'mission_stop.requested': nothing,
  'mission.started'(team, charter, { seq, chain, time }) {
    team.mission.current = newMission(charter, newRun(1, seq, chain, charter.limits.time), time);
    team.policy = missionPolicy();
    holdChain(team, team.mission.current.run);
  },
  'mission.revised'(team, { feedback }, { seq, chain }) {
    const m = missionOf(team);
    m.run = { ...newRun(m.run.number + 1, seq, chain, m.limits.time), feedback };
    m.final = undefined;
    holdChain(team, m.run);
  },
  'mission.entered'(team, { phase, until }, { seq }) {
    const m = missionOf(team);
    m.phase = phase;
    m.entered = seq;
    if (phase === 'gate') m.run.commandsPassed = false;
    if (phase === 'work') m.run.shortfall = [];
    if (phase !== 'shutdown' && phase !== 'delivery') return;
    m.run.question = undefined;
    setTimer(team, m.wait, until, seq);
  },
  'mission.noted'(team, { text }) {
    missionOf(team).notes.push(text);
  },
  'mission.opened'(team, { desk, base }) {
    const m = missionOf(team);
    m.desk = desk;
    // The checkouts of an earlier run have been removed.
    if (m.git) m.git.merged = undefined;
    if (base !== undefined) m.git ??= { base, head: base };
  },
  'mission.triaged'(team, { kind, mode }, { seq }) {
    const m = missionOf(team);
    Object.assign(m, { kind: kind ?? m.kind, mode: mode ?? m.mode, entered: seq });
  },
  'mission.planned'(team, { limits, draft, ...terms }) {
    const m = missionOf(team);
    m.run.clock.left += limits.time - m.limits.time;
    Object.assign(m, { terms, limits, draft, drawn: { task_map: 1, ownership: 1 } });
  },
  'mission.plan_returned'(team, { problem }) {
    const m = Object.assign(missionOf(team), { terms: undefined, draft: undefined });
    m.returned.push(problem);
  },
  'mission.baselined'(team, { base, failures }) {
    const m = missionOf(team);
    m.git ??= { base, head: base };
    m.draft = undefined;
    m.baseline = new Map(failures.map((failure) => [failure.name, failure]));
    m.failing = new Set(m.baseline.keys());
  },
  'mission.said'(team, { message }) {
    missionOf(team).run.said.push(message);
  },
  'mission.heard'(team, { messages }) {
    missionOf(team).run.said.splice(0, messages);
  },
  'mission.clocked'(team, { until, waiting }, { seq, time }) {
    const { run } = missionOf(team);
    run.clock.left = timeLeft(run, time);
    run.clock.since = until === undefined ? undefined : time;
    setTimer(team, run.clock, until, seq);
    holdChain(team, run, waiting);
  },
  'mission.patrolled'(team, { until }, { seq }) {
    setTimer(team, missionOf(team).patrol, until, seq);
  },
  'mission.asked'(team, { question, until }, { seq }) {
    const m = missionOf(team);
    m.run.question = question;
    setTimer(team, m.wait, until, seq);
  },
  'mission.answered'(team) {
    const m = missionOf(team);
    m.run.question = undefined;
    clearDeadline(team, m.wait);
  },
  'mission.gated'(team, { folder, failing, blocking, diffstat }) {
    const m = missionOf(team);
    Object.assign(known(m.git, 'repository'), { merged: folder, diffstat });
    // After a set-up that failed no command has run, and what was known of them stands.
    if (!failing.includes(SETUP)) m.failing = new Set(failing);
    m.run.commandsPassed = blocking.length === 0;
  },
  'mission.judged'(team, { by, items }) {
    const { run } = missionOf(team);
    run.judgement = { by, items };
    run.judged++;
    run.shortfall = items.flatMap(({ item, met, evidence }) => (met ? [] : `${item} (${evidence})`));
  },
  'mission.integrated'(team, { summary, files }) {
    const m = missionOf(team);
    m.run.summary = summary;
    m.final = files;
  },
  'mission.scored'(team, scorecard) {
    missionOf(team).run.scorecard = scorecard;
  },
  'mission.debriefed'(team, debrief) {
    missionOf(team).run.debrief = debrief;
  },
  'mission.halted'(team, halted) {
    missionOf(team).run.halted = halted;
  },
  'mission.concluded'(team, result) {
    missionOf(team).run.result = result;
  },
  'mission.ended'(team, { turns }) {
    missionOf(team).run.turns = turns;
  },
};
