import type { Seq } from '#lib/rules';
import { cancelChain } from '../../chains/ending.js';
import type { ChainEvents } from '../../chains/events.js';
import { startChain } from '../../chains/starting.js';
import { isQueueFull } from '../../chat/outcomes.js';
import { threadFor } from '../../conversations.js';
import { findMember, noSuchMember } from '../../roster/members.js';
import { fold } from '../../roster/names.js';
import type { Member, Team, TeamDecision } from '../../team.js';
import type { Arrival, Origin, SummonsLetter, TurnReport, Visit } from './events.js';

export function sendLetter(d: TeamDecision, team: string, body: SummonsLetter, chain: Seq | null): void {
  d.emit('letter.sent', { to: { kind: 'team', name: fold(team) }, body }, chain);
}

/** Ends a summons of this team's, unless it has ended: a report may cross a withdrawal. */
export function takeReport(d: TeamDecision, { summons: id, owner }: Origin, report: TurnReport): void {
  const summons = d.state.deliveries.summonses.get(owner);
  if (summons?.id === id) d.emit('summons.ended', { owner, ...report }, summons.chain.id);
}

function report(d: TeamDecision, origin: Origin, report: TurnReport, chain: Seq | null): void {
  const { team, summons, owner } = origin;
  if (team === undefined) takeReport(d, origin, report);
  else sendLetter(d, team, { type: 'summons_report', summons, owner, report }, chain);
}

/** Why the member takes no turn for another bot or for a room, if there is a reason. */
export function unavailability(team: Team, member: Member, reason: Arrival['reason']): string | undefined {
  // Its Bot Chat has the tools that build teams, which no member may borrow.
  if (member.profile.father && reason === 'delivery') return `${member.name} takes requests only from people.`;
  if (member.profile.helper) return `${member.name} works only for whoever started it.`;
  if (team.bots.leaving.has(member.id)) return `${member.name} is moving to another team. Try again in a moment.`;
  if (isQueueFull(team, member)) return `Too much is already queued for ${member.name}.`;
  // A delivery can wait for a resume. In a room the others would wait too.
  return reason === 'room' && (team.paused || member.paused) ? `${member.name} is paused.` : undefined;
}

function absence(team: Team, agent: string): TurnReport {
  const moved_to = team.bots.departed.get(fold(agent));
  const reason = moved_to ? `${agent} has moved, and is now ${moved_to}/${agent}.` : noSuchMember(team, agent);
  return { status: 'failed', reason, moved_to, turns: 0 };
}

/** Posts the messages where the member will read them, and wakes it in a chain that has the lent turns. */
export function arrive(d: TeamDecision, arrival: Arrival): void {
  const { team, summons, owner, agent, reason, depth, instruction, metadata, traceparent } = arrival;
  const member = findMember(d.state, agent);
  if (!member) return report(d, arrival, absence(d.state, agent), null);
  const obstacle = unavailability(d.state, member, reason);
  if (obstacle) return report(d, arrival, { status: 'failed', reason: obstacle, turns: 0 }, null);

  const thread =
    reason === 'delivery'
      ? threadFor('bot', member.key)
      : threadFor('room', arrival.conversation, fold(team ?? ''), member.id);
  const branch_of = { team, chain: arrival.chain };
  const { id: chain } = startChain(d, { thread, metadata, traceparent, turn_limit: arrival.turns, branch_of });
  d.emit('visit.began', { team, summons, owner, agent: member.name }, chain, chain);
  const messages = arrival.messages.map((words) => d.emit('message.posted', { ...words, thread }, chain, chain));
  const from = arrival.messages.at(-1)?.author;
  d.emit('wake.queued', { agent: member.name, reason, depth, from, messages, instruction }, chain, messages.at(-1));
}

/** The visit's chain has ended, and with it all that followed from the request. */
export function endVisit(
  d: TeamDecision,
  visit: Visit,
  ended: Pick<ChainEvents['chain.ended'], 'status' | 'reason'>,
): void {
  const { id, conclusion, counted: turns, usage } = visit.chain;
  const spent = { turns, usage: { ...usage } };
  const scripted = usage.scripted_calls > 0 || undefined;
  d.emit('visit.ended', {}, id);
  if (ended.status !== 'settled') report(d, visit, { status: 'failed', reason: ended.reason ?? '', ...spent }, id);
  else if (conclusion) report(d, visit, { status: 'answered', text: conclusion.text, scripted, ...spent }, id);
  else report(d, visit, { status: 'silent', ...spent }, id);
}

/** Whoever asked no longer waits, so the branch is stopped and nothing is reported. */
export function cancelVisit(d: TeamDecision, { team, summons }: Origin, reason: string): void {
  for (const { chain, ...origin } of d.state.deliveries.visits.values()) {
    if (origin.summons !== summons || fold(origin.team ?? '') !== fold(team ?? '')) continue;
    d.emit('visit.ended', {}, chain.id);
    if (d.state.chains.has(chain.id)) cancelChain(d, chain, 'stopped', reason);
    return;
  }
}
