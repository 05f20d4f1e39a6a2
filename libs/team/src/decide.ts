import {
  Decision,
  known,
  Refusal,
  requireNewLetter,
  requireSentLetter,
  RUNTIME,
  type Instant,
  type Rules,
} from '#lib/rules';
import { answerGate, lapseGate } from './approvals/gates.js';
import { hasWaitedInVain } from './budgets/reservations.js';
import { recoverCalls, takeFailure, timeOut } from './calls/failures.js';
import { takeAnswer, takeToolResult } from './calls/results.js';
import { capabilityInputs, dissolve, readLetter, ring, takeReceipt } from './capabilities.js';
import type { InputRules } from './capability.js';
import type { Errand } from './errands/events.js';
import { takeErrand, timeOutErrand } from './errands/outcomes.js';
import { cancelChain } from './chains/ending.js';
import type { Cooldown } from './chat/events.js';
import { receiveMessage } from './chat/from-people.js';
import { evolve, type TeamEvent, type TeamEvents, type TeamInput, type TeamInputs } from './events.js';
import { followUp } from './follow-up.js';
import { isOffer } from './remote/events.js';
import { claimCall, lapse, takeHeartbeat, takeTurn } from './remote/leases.js';
import { applyTeam, deleteTeam } from './roster/apply.js';
import { recordErasure } from './roster/erasure.js';
import { forkTeam } from './roster/fork.js';
import { requireMember } from './roster/members.js';
import { stopMember, stopTeam } from './roster/stop.js';
import { deleteForPerson, writeForPerson } from './state/state.js';
import { createTask, updateTask } from './tasks/tasks.js';
import { emptyTeam, type Team, type TeamDecision } from './team.js';
import { endTurn } from './turns/ending.js';
import { resume } from './turns/steps.js';

function checkAgent(d: TeamDecision, { agent }: { agent?: string }): void {
  if (agent !== undefined) requireMember(d.state, agent);
}

const handlers: InputRules<TeamInputs> = {
  ...capabilityInputs,
  'team.applied': applyTeam,
  'team_delete.requested': (d) => deleteTeam(d, dissolve),
  'team.forked': forkTeam,
  'team.erased': recordErasure,
  'work.paused': checkAgent,
  'work.resumed': checkAgent,
  'work.stopped'(d, { agent }) {
    if (agent === undefined) return stopTeam(d);
    const member = requireMember(d.state, agent);
    stopMember(d, member, `A person stopped ${member.name}.`);
  },
  'message.received': receiveMessage,
  'chain_stop.requested'(d, { chain: id }) {
    const chain = d.state.chains.get(id);
    if (!chain) throw new Refusal('not_found', `No open chain ${id} in ${d.state.settings.name}.`);
    d.accept(id, id);
    cancelChain(d, chain, 'stopped', 'A person stopped this chain.');
  },
  'attention.dismissed': () => undefined,
  'state_write.requested': writeForPerson,
  'state_delete.requested': deleteForPerson,
  'task_create.requested': createTask,
  'task_update.requested': updateTask,
  'approval.answered': answerGate,
  'model.answered': takeAnswer,
  'call.failed': takeFailure,
  'tool.returned': takeToolResult,
  'prompt.changed': checkAgent,
  'calls.lost': recoverCalls,
  'calls.returned'(d, { turns }) {
    if (!turns.every((id) => d.state.turns.get(id)?.call)) throw new Refusal('conflict', 'A call is no longer open.');
  },
  'turn_take.requested': takeTurn,
  'call_claim.requested': claimCall,
  'heartbeat.received': takeHeartbeat,
  'errand.returned': takeErrand,
  'letter.delivered'(d, receipt) {
    const letter = requireSentLetter(d.state.mail, receipt);
    d.accept(null, letter.id);
    if (d.state.born > 0) takeReceipt(d, letter, receipt.refused);
  },
  'letter.received': (d, letter) => readLetter(d, letter.body, letter.id),
  'deadline.passed': passDeadline,
};

function passDeadline(d: TeamDecision): void {
  const deadline = d.state.deadlines.at(-1);
  if (!deadline || deadline.at > d.now) throw new Refusal('conflict', 'No deadline has passed.');
  if ('cooldown' in deadline) return endCooldown(d, deadline.cooldown);
  if ('timer' in deadline) {
    const { timer } = deadline;
    return timer.kind === 'errand' ? timeOutErrand(d, timer as Errand) : ring(d, timer);
  }
  const { turn } = deadline;
  const passed = d.accept(turn.chain.id, deadline.id);
  if (turn.call) return isOffer(turn.call) ? lapse(d, turn) : timeOut(d, turn);
  if (turn.gate) return lapseGate(d, turn.gate);
  if (turn.hold !== 'budget' || !hasWaitedInVain(d, turn)) return resume(d, turn, passed);
  endTurn(d, turn, 'failed', { reason: "The budget or the account's balance never covered its next call." });
}

function endCooldown(d: TeamDecision, { from, to, thread, deferred }: Cooldown): void {
  const first = known(deferred[0], 'wake');
  const wakes = deferred.map(({ id }) => id);
  const until = d.now + d.state.settings.limits.cooldown;
  d.accept(first.chain.id, first.id);
  d.emit('cooldown.ended', { from: from.name, to: to.name, thread, wakes, until }, first.chain.id);
}

const NEED_NO_TEAM = new Set([
  'team.applied',
  'mission_start.requested',
  'team.erased',
  'letter.delivered',
  'letter.declined',
]);

function decide<Type extends keyof TeamInputs>(team: Team, input: TeamInput<Type>, now: Instant): TeamEvent[] {
  // A letter that was taken before the team was deleted must not be sent back as refused.
  if (input.type === 'letter.received') requireNewLetter(team.mail, input.data as TeamInputs['letter.received']);
  if (team.born === 0 && !NEED_NO_TEAM.has(input.type)) throw new Refusal('not_found', 'This team does not exist.');
  const d: TeamDecision = new Decision(teamRules, team, input, now);
  return d.run(() => {
    handlers[input.type](d, input.data);
    d.accept();
    followUp(d);
  });
}

const TAKEN = new Error('The rule has taken the input.');

/** Throws the refusal that the input would get now, and changes nothing: a rule refuses before its first event. */
export function rehearse<Type extends keyof TeamInputs>(team: Team, input: TeamInput<Type>, now: Instant): void {
  const stop = (): never => {
    throw TAKEN;
  };
  try {
    handlers[input.type](new Decision({ version: teamRules.version, evolve: stop }, team, input, now), input.data);
  } catch (error) {
    if (error !== TAKEN) throw error;
  }
}

const DEADLINE_PASSED: TeamInput = { type: 'deadline.passed', data: {}, actor: RUNTIME };
const CALLS_LOST: TeamInput = { type: 'calls.lost', data: {}, actor: RUNTIME };

export const teamRules: Rules<Team, TeamInputs, TeamEvents> = {
  kind: 'team',
  version: 2,
  snapshotVersion: 3,
  initial: emptyTeam,
  evolve,
  decide,
  name: (team) => (team.born === 0 ? null : team.settings.name),
  outbox: ({ mail }) => mail.outbox,
  deadline(team) {
    const next = team.deadlines.at(-1);
    return next && { at: next.at, input: DEADLINE_PASSED };
  },
  recovery(team) {
    if (team.errands.size > 0) return CALLS_LOST;
    for (const turn of team.turns.values()) if (turn.call && !isOffer(turn.call)) return CALLS_LOST;
    return undefined;
  },
};
