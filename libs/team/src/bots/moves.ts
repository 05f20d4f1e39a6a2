import { known, Refusal, type Letter } from '#lib/rules';
import { spendingOf } from '../budgets/ledger.js';
import type { TeamEvent, TeamEvents } from '../events.js';
import { isBuiltIn } from '../roster/built-in.js';
import { findMember, memberOf } from '../roster/members.js';
import { removeMember } from '../roster/membership.js';
import { fold } from '../roster/names.js';
import { adoptRoutines, routinesToCarry } from '../routines/carrying.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { chatThread } from './chat.js';
import type { BotInputs, MoveLetter } from './events.js';
import { belongingsOf, requirePlaceFor, requireResident, settleIn } from './profiles.js';

/** Names an agent across all streams, and stays the same when it moves. After an erasure, members' IDs begin again. */
export function identityOf(stream: string, team: Team, member: Member): string {
  return team.bots.identities.get(member.id) ?? `${stream}/${team.born}/${member.id}`;
}

/** Only an idle agent moves, so that a refusal has cancelled nothing. */
function requireMovable(team: Team, agent: string, to: string): Member {
  const member = requireResident(team, agent);
  if (isBuiltIn(team, member) || member.profile.helper)
    throw new Refusal('invalid', `${member.name} is built in, and cannot be moved.`);
  if (fold(to) === fold(team.settings.name))
    throw new Refusal('invalid', `${member.name} is already in ${team.settings.name}.`);
  if (team.screens.held.has(member.id))
    throw new Refusal('conflict', `A person holds the screen of ${member.name}. Hand it back first.`);
  const isAwaiting = [...team.chains.values()].some(
    ({ asks, holds }) =>
      [...asks].some(({ from }) => from === member) || [...holds.values()].some((hold) => hold.member === member),
  );
  if (member.turns.size + member.waiting > 0 || isAwaiting) throw isAtWork(member);
  return member;
}

function isAtWork({ name }: Member): Refusal {
  return new Refusal(
    'conflict',
    `${name} is at work. Move it once it is done, or stop it first with: muster agent stop.`,
  );
}

/** The agent stays here, paused, until the letter's receipt says which team it belongs to. */
export function startMove(d: TeamDecision, request: BotInputs['agent_move.requested']): void {
  const { agent, to, identity, turns, chats, left } = request;
  const team = d.state;
  const member = requireMovable(team, agent, to);
  if (member.turnsEnded !== turns) throw isAtWork(member);
  const { name, paused } = member;
  const body: MoveLetter = {
    type: 'move',
    from: team.settings.name,
    ...belongingsOf(team, member),
    routines: routinesToCarry(team, member),
    spent: spendingOf(team, member),
    marks: chats.flatMap(({ session }) => team.needsYou.get(chatThread(member, session)) ?? []),
    identity,
    paused,
    turns,
    chats,
  };
  d.emit('move.started', { agent: name, to, left });
  if (!paused) d.emit('work.paused', { agent: name });
  d.emit('letter.sent', { to: { kind: 'team', name: fold(to) }, body });
}

export function receiveAgent(d: TeamDecision, letter: MoveLetter): void {
  const { from, identity, turns, spent, paused, chats, marks } = letter;
  requirePlaceFor(d.state, letter);
  const member = settleIn(d, letter);
  const agent = member.name;
  if (paused) d.emit('work.paused', { agent });
  adoptRoutines(d, member, letter.routines);
  for (const { session, messages, context } of chats) {
    const thread = chatThread(member, session);
    if (session !== undefined) d.emit('session.carried', { agent, session });
    for (const message of messages) d.emit('message.carried', { ...message, thread });
    if (context !== undefined) d.emit('context.carried', { agent, thread, text: context });
  }
  // The message that a mark points at is in the other team's log.
  for (const { reason, text, thread } of marks) d.emit('attention.requested', { reason, text, thread });
  d.emit('move.arrived', { agent, from, identity, turns, spent });
}

export function concludeMove(
  d: TeamDecision,
  { body }: Letter<TeamEvents['letter.sent']['body']>,
  refused?: string,
): void {
  if (body.type === 'move') endMove(d, memberOf(d.state, body.profile.name), refused);
}

function endMove(d: TeamDecision, member: Member, refused: string | undefined): void {
  const { to, wasPaused } = known(d.state.bots.leaving.get(member.id), 'move');
  d.emit('move.ended', { agent: member.name, to, refused });
  if (refused === undefined) removeMember(d, member, `${member.name} has moved to ${to}.`, true);
  else if (!wasPaused) d.emit('work.resumed', { agent: member.name });
}

/** A fork sends none of the original's letters. */
export function callOffMoves(d: TeamDecision): void {
  for (const member of d.state.members.values())
    if (d.state.bots.leaving.has(member.id)) endMove(d, member, 'The team was forked.');
}

/** The other team may have it already, and it must not work in two. */
export function keepPaused(d: TeamDecision, { data: { agent } }: TeamEvent<'work.resumed'>): void {
  const member = findMember(d.state, agent ?? '');
  if (member && d.state.bots.leaving.has(member.id)) d.emit('work.paused', { agent });
}
