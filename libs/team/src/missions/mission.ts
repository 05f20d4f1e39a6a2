import { known, type Instant, type Seq } from '#lib/rules';
import type { Timer } from '../deadlines.js';
import type { Team } from '../team.js';
import type { Plan } from './planning/schemas.js';
import type { Scorecard } from './scorecard.js';
import type { Ending, FlagKind, Kind, MissionLimits, Mode, Phase, Stage, Trust, VerdictName } from './vocabulary.js';

/** What the person asked for. */
export interface Charter {
  goal: string;
  repo?: string;
  /** The plan was allowed beforehand. */
  yes?: boolean;
  /** In place of the lead's triage. */
  kind?: Kind;
  mode?: Mode;
  limits: MissionLimits;
  playbook: string[];
}

export interface Role {
  name: string;
  role: 'lead' | 'contributor' | 'monitor';
  description: string;
  tools: string[];
  /** Why it has the strong model. */
  strong?: string;
  /** How often its work is checked again at first. */
  trust?: Trust;
  /** It has no team tools, so its closing texts stand in for them. */
  plain?: true;
  remote?: true;
}

/** A place in the team. It outlives its member, who is created when there is work and removed at the end. */
export interface Seat extends Role {
  status: 'absent' | 'reading' | 'active' | 'failed';
  trust: Trust;
  /** Failed turns and stalls. */
  strikes: number;
  /** The ask for its read-back. */
  readBack?: Seq;
  /** The keys of the duties that it was last told of, and how often it has been reminded of them. */
  told: string[];
  reminders: number;
  /** The version that it was last shown of each section and task. */
  seen: Map<string, number>;
  hasForgotten?: boolean;
  /** Verdicts that it hears with its next wake. */
  unheard: TaskVerdict[];
  /** The task in its hands. */
  work?: Work;
  /** Its tasks that are not yet settled, and those of them that can begin, the lowest-numbered last. */
  works: Set<Work>;
  ready: Work[];
  latest?: Work;
  /** It has answered the shutdown request. */
  hasAgreed?: boolean;
  /** How many turns it will have ended if it makes no more progress, and at how many checks that was so. */
  mark: number;
  quiet: number;
}

export interface TaskSpec {
  name: string;
  subject: string;
  description?: string;
  owner?: string;
  after?: string[];
  contracts?: string[];
  files?: string[];
  group?: string;
  artifact?: string;
}

export interface Claim {
  claim: string;
  source: string;
}

export interface Submission {
  by: string;
  summary: string;
  text?: string;
  claims?: Claim[];
}

/** A task as the protocol sees it. Tasks refer to each other by number, so that a snapshot does not nest deeply. */
export interface Work {
  id: number;
  spec: TaskSpec;
  /** Rises whenever its owner has to be told of it anew. */
  version: number;
  owner: Seat | undefined;
  stage: Stage;
  /** Rises whenever what was under way for it stops counting. */
  attempt: number;
  after: number[];
  dependents: Set<number>;
  blockers: Set<number>;
  /** False if it only has to be checked again. */
  redo: boolean;
  /** Why it came back. */
  why?: string;
  result?: Submission;
  /** What the checker wants its dependents to know. */
  passOn?: string;
  /** The asks of its hand-offs, once they have been opened. */
  loops?: Seq[];
  /** How often each thing was found broken in it. */
  drifts: Map<string, number>;
  /** The event that put it up for review, and the round of its latest verdict. */
  queued: Seq;
  checkedIn: number;
  /** The round of the first verdict on its latest result. */
  resultIn?: number;
  worktree?: Worktree;
  /** Its changes, until they are merged. */
  change?: { commit: string; paths: string[] };
  /** The patches of all its attempts that count, oldest first, and those of them that are merged. */
  diff?: string;
  mergedDiff?: string;
}

export interface Worktree {
  folder: string;
  base: string;
  /** Files with conflict markers, and the output of a set-up that failed. */
  conflicts?: string[];
  setup_failed?: string;
}

export interface GateCommand {
  name: string;
  run: string;
  part_of_goal: boolean;
}

/** `count` lines name a failure, and `signs` are their digests. `paths` are the repository's files that the output names. */
export interface CommandFailure {
  name: string;
  output: string;
  count: number;
  signs: string[];
  paths: string[];
  missing?: 'program' | 'script';
}

export interface Terms {
  rubric: string[];
  setup?: string;
  hosts: string[];
  commands: GateCommand[];
  protected: string[];
}

export interface TaskVerdict {
  round: number;
  task: string;
  owner?: string;
  verdict: VerdictName;
  by: string;
  evidence: string;
  broken: string[];
  notes: string[];
}

export interface Flag {
  id: number;
  kind: FlagKind;
  by: string;
  holder: string;
  text: string;
  answer?: string;
}

/** A reason for the lead to reassess. `needs` is the least that its replan must do, and `task` waits for it. */
export interface Concern {
  id: Seq;
  text: string;
  needs?: 'change' | 'ownership' | 'work';
  task?: string;
}

export interface Judgement {
  by: string;
  items: { item: string; met: boolean; evidence: string }[];
}

export interface FinalFile {
  name: string;
  text?: string;
  tasks?: string[];
}

export interface Debrief {
  goal: string;
  happened: string;
  why: string;
  keep_or_change: string;
  lessons: string[];
}

export interface Delivered {
  branch?: string;
  repository?: string;
  diffstat?: string;
}

export interface Result extends Delivered {
  status: Ending;
  summary: string;
  reason?: string;
  missing: string[];
  excused: string[];
  files: string[];
}

/** What begins afresh with each revision. */
export interface Run {
  number: number;
  since: Seq;
  chain: Seq;
  feedback?: string;
  /** The time that is left, and since when it has been running down. */
  clock: Timer & { left: number; since?: Instant };
  concerns: Concern[];
  /** What the person said that the lead has not yet had a turn on. */
  said: Seq[];
  question?: string;
  /** How often the rubric was judged, and the items that failed the last time. */
  judged: number;
  shortfall: string[];
  judgement?: Judgement;
  /** The commands of this visit to the gate have passed. */
  commandsPassed: boolean;
  summary?: string;
  scorecard?: Scorecard;
  debrief?: Debrief;
  halted?: { ending: Exclude<Ending, 'done'>; reason: string };
  result?: Result;
  /** How many turns it took, once its chain has ended. */
  turns: number;
}

export interface Mission {
  charter: Charter;
  began: { seq: Seq; time: Instant };
  run: Run;
  phase: Phase;
  /** The event that entered the phase, or began it anew. */
  entered: Seq;
  kind?: Kind;
  mode?: Mode;
  limits: MissionLimits;
  terms?: Terms;
  /** A plan for code until its baseline is recorded, and why the baseline sent earlier ones back. */
  draft?: Plan;
  returned: string[];
  notes: string[];
  /** By folded name. */
  seats: Map<string, Seat>;
  /** The folder of members who have no worktree. */
  desk?: string;
  /** Whether each style rule is hard. */
  style: Map<string, boolean>;
  rights: Map<string, string>;
  decisions: string[];
  contradictions: { topic: string; sides: Claim[] }[];
  /** The versions of the two sections that are drawn from the tasks. */
  drawn: { task_map: number; ownership: number };
  works: Map<number, Work>;
  named: Map<string, Work>;
  counts: { unsettled: number; verified: number; under_way: number };
  /** Ready tasks with no owner, the lowest-numbered last. */
  pool: Work[];
  /** Tasks that only have to be checked again, and no longer wait for others. */
  cleared: Set<Work>;
  submitted: Set<Work>;
  reviews: Set<Work>;
  groups: Map<string, Set<Work>>;
  /** By contract, the tasks that rest on it. Every contract has an entry. */
  resting: Map<string, Set<Work>>;
  /** By path: the tasks that own it, and the task that last changed it. */
  owners: Map<string, Set<Work>>;
  touched: Map<string, Work>;
  verdicts: TaskVerdict[];
  /** How many verdicts there were at the end of each round. */
  rounds: number[];
  /** How often each thing was found broken, in any task. */
  drifts: Map<string, number>;
  flags: Flag[];
  openFlags: Set<Flag>;
  final?: FinalFile[];
  git?: { base: string; head: string; merged?: string; diffstat?: string };
  baseline?: Map<string, CommandFailure>;
  /** The commands that fail on the integration branch. */
  failing: Set<string>;
  patrol: Timer;
  /** For the person's answer, or for the answers to the shutdown request. */
  wait: Timer;
}

export function missionOf(team: Team): Mission {
  return known(team.mission.current, 'mission');
}

export function workOf(m: Mission, name: string): Work {
  return known(m.named.get(name), 'task');
}

export function numbered(m: Mission, id: number): Work {
  return known(m.works.get(id), 'task');
}

export function isSettled({ stage }: Work): boolean {
  return stage === 'verified' || stage === 'dropped';
}

export function isPresent({ status }: Seat): boolean {
  return status === 'reading' || status === 'active';
}

/** A clock that has run down counts nothing until it is wound again. */
export function timeLeft({ clock: { left, since, deadline } }: Run, now: Instant): number {
  return Math.max(0, since === undefined ? left : left - (Math.min(now, deadline?.at ?? now) - since));
}

export function roundOf(m: Mission): number {
  return m.rounds.length + 1;
}
