import { excerpt } from '#lib/json';
import { Refusal, RUNTIME } from '#lib/rules';
import { spentIn } from '../budgets/meter.js';
import type { InputRules } from '../capability.js';
import { startChain } from '../chains/starting.js';
import { applyTeam } from '../roster/apply.js';
import type { Settings } from '../roster/events.js';
import { DEFAULT_LIMITS } from '../roster/limits.js';
import { findMember } from '../roster/members.js';
import { DEFAULT_TEAM, fold, USER } from '../roster/names.js';
import { stopMember } from '../roster/stop.js';
import { MAIN_THREAD, type Team, type TeamDecision } from '../team.js';
import { announce, note, record, requireMission, signal } from './course.js';
import type { MissionInputs } from './events.js';
import { halt, isOver } from './halting.js';
import { isSettled, type Mission } from './mission.js';
import { SMM } from './policy.js';
import { LEAD, type MissionLimits } from './vocabulary.js';
import { move } from './work/moves.js';

/** The mission's own limit on turns comes first. This one only holds for those who are no part of it. */
const CHAIN_TURNS = 1_000_000_000;

/** The team's total counts from its creation, and the mission's limit from the start of each run. */
function costLimit(team: Team, { cost }: MissionLimits): Pick<Settings, 'total_usd'> {
  const spent = team.born === 0 ? 0 : spentIn(team.budget, 'total', team).cost;
  return { total_usd: cost === undefined ? undefined : (spent + cost) / 1e6 };
}

function openChain(d: TeamDecision, text: string, traceparent: string | undefined): number {
  const { id } = startChain(d, { thread: MAIN_THREAD, traceparent, turn_limit: CHAIN_TURNS });
  d.emit('message.posted', { author: USER, text, thread: MAIN_THREAD }, id);
  if (d.state.needsYou.has(MAIN_THREAD)) d.emit('attention.cleared', { thread: MAIN_THREAD }, id);
  return id;
}

/** What an earlier goal left in the state and on the board would mislead the new members. The log keeps it. */
function clearEarlier(d: TeamDecision): void {
  for (const { key, thread, version } of [...d.state.state.entries.values()]) {
    if (key.startsWith(SMM)) d.emit('state.deleted', { key, thread, version, by: RUNTIME });
  }
  for (const { id, subject } of [...d.state.tasks.open])
    d.emit('task.updated', { task: id, subject, status: 'cancelled', owner: null, by: RUNTIME });
}

function start(d: TeamDecision, request: MissionInputs['mission_start.requested']): void {
  const { name, notes, caps, traceparent, ...charter } = request;
  const earlier = d.state.mission.current;
  if (fold(name) === DEFAULT_TEAM || (d.state.born > 0 && !earlier))
    throw new Refusal('conflict', `There is a team named ${name} already, which is no mission. Choose another name.`);
  if (earlier && earlier.phase !== 'ended')
    throw new Refusal('conflict', `The mission ${name} is still running. Stop it first, or choose another name.`);

  const settings = {
    name,
    caps,
    description: `A mission. ${excerpt(charter.goal, 200)}`,
    daily_tokens: charter.limits.daily_tokens,
    limits: { ...DEFAULT_LIMITS, cooldown: 0 },
    ...costLimit(d.state, charter.limits),
  };
  applyTeam(d, { settings, agents: [], edges: null });
  clearEarlier(d);
  d.emit('mission.started', charter, openChain(d, charter.goal, traceparent));
  const description = 'Plans the mission, keeps the shared mental model, and puts the result together.';
  const tools = charter.repo || (charter.kind ?? 'code') === 'code' ? ['files'] : [];
  record(d, 'mission.cast', { name: LEAD, role: 'lead', description, tools, strong: 'It leads.' });
  for (const text of notes) note(d, text);
}

function revise(d: TeamDecision, { feedback, traceparent }: MissionInputs['mission_revise.requested']): void {
  const m = requireMission(d.state);
  if (m.phase !== 'ended')
    throw new Refusal('conflict', 'The mission is still running. Tell its lead with: muster mission say.');
  if (m.works.size === 0)
    throw new Refusal(
      'conflict',
      'The mission ended before its work began, so there is nothing to revise. Start it again.',
    );

  if (m.limits.cost !== undefined) d.emit('team.configured', { ...d.state.settings, ...costLimit(d.state, m.limits) });
  d.emit('mission.revised', { feedback }, openChain(d, feedback, traceparent));
  signal(d, 'revised');
  for (const { name: agent, status } of m.seats.values())
    if (status === 'failed') record(d, 'mission.seated', { agent, status: 'absent' });
  // The members and the worktrees of the last run are gone, so what it left unfinished begins again.
  for (const work of m.works.values()) {
    if (isSettled(work) || work.stage === 'waiting') continue;
    move(d, work, 'waiting', { redo: work.stage !== 'review' });
  }
}

function requireRunning(team: Team): Mission {
  const m = requireMission(team);
  if (!isOver(m)) return m;
  throw new Refusal(
    'conflict',
    `The mission ${team.settings.name} is over. Give feedback with: muster mission revise.`,
  );
}

export function canOverrule({ phase, run }: Mission): boolean {
  return run.number === 1 && (phase === 'context' || phase === 'triage' || phase === 'plan');
}

export function answer(d: TeamDecision, m: Mission, go_on: boolean, reason: string): void {
  record(d, 'mission.answered', { go_on });
  record(d, 'attention.cleared', { thread: MAIN_THREAD });
  if (!go_on) return halt(d, m, 'partial', `More than half of the contributors failed, and ${reason}.`);
  for (const { name: agent, status, role } of m.seats.values())
    if (status === 'failed' && role === 'contributor') record(d, 'mission.seated', { agent, status: 'absent' });
}

export const steering: InputRules<MissionInputs> = {
  'mission_start.requested': start,
  'mission_revise.requested': revise,
  'mission_say.requested'(d, { text }) {
    const m = requireRunning(d.state);
    if (m.phase === 'shutdown')
      throw new Refusal('conflict', 'The lead has left. Once the mission has ended: muster mission revise.');
    if (m.run.said.length >= 20)
      throw new Refusal('overloaded', 'The lead has 20 of your messages still to read. Try later.');
    record(d, 'mission.said', { message: record(d, 'message.posted', { author: USER, text, thread: MAIN_THREAD }) });
  },
  'mission_overrule.requested'(d, { kind, mode }) {
    const m = requireRunning(d.state);
    if (!kind && !mode) throw new Refusal('invalid', 'Give the kind of work, the mode, or both.');
    if (!canOverrule(m))
      throw new Refusal(
        'conflict',
        'The plan is approved, so the triage stands. Stop the mission and start it again with the kind and mode that you want.',
      );
    record(d, 'mission.triaged', { kind, mode, reason: 'The person overruled it.', by: USER });
    announce(
      d,
      `The person has set ${[kind && `the kind to ${kind}`, mode && `the mode to ${mode}`].filter(Boolean).join(' and ')}.`,
    );
    const lead = findMember(d.state, LEAD);
    if (lead) stopMember(d, lead, 'The person overruled the triage.');
    signal(d, 'triaged');
  },
  'mission_answer.requested'(d, { go_on }) {
    const m = requireRunning(d.state);
    if (m.run.question === undefined) throw new Refusal('conflict', 'The mission has no open question.');
    answer(d, m, go_on, 'the person chose to end it');
  },
  'mission_stop.requested': (d) => halt(d, requireRunning(d.state), 'stopped', 'A person stopped the mission.'),
};
