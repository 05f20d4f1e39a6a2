import { Refusal } from '#lib/rules';
import { mentionMark } from '../attention/events.js';
import { startChain } from '../chains/starting.js';
import { findMentions } from '../chat/find-mentions.js';
import { postForPerson } from '../chat/from-people.js';
import { postNotice } from '../chat/notices.js';
import { isQueueFull } from '../chat/outcomes.js';
import { conversationOf, threadFor } from '../conversations.js';
import type { TeamEvent } from '../events.js';
import { requireMember, requireSettled } from '../roster/members.js';
import { fold, nameProblem, USER } from '../roster/names.js';
import type { Member, TeamDecision } from '../team.js';
import type { BotInputs } from './events.js';

/** The thread of the member's Bot Chat, or of one of its plain sessions. */
export function chatThread({ key }: Pick<Member, 'key'>, session?: string): string {
  if (session === undefined) return threadFor('bot', key);
  const problem = nameProblem(session);
  if (problem) throw new Refusal('invalid', `The name of a session ${problem}.`);
  return threadFor('session', key, fold(session));
}

const COMMAND = /^\s*\/(new|reset|compact)\s*$/i;

/** The text is not searched for mentions: whomever it names, it is a request to this bot. */
export function receiveBotMessage(d: TeamDecision, message: BotInputs['bot_message.received']): void {
  const { agent, session, ...written } = message;
  const member = requireMember(d.state, agent);
  const thread = chatThread(member, session);
  requireSettled(d.state, member);
  const command = written.attachments ? undefined : COMMAND.exec(written.text)?.[1]?.toLowerCase();
  if (!command) postForPerson(d, { ...written, thread, to: member.name });
  else if (command !== 'compact' && session !== undefined) nameSession(d, member);
  else compact(d, member, thread);
}

/** A session is no more than a name, and begins with its first message. A position alone could repeat after a move. */
function nameSession(d: TeamDecision, member: Member): void {
  d.emit('session.named', { agent: member.name, session: `session-${member.turnsEnded}-${d.accept()}` });
}

/** It is queued like a message, so it comes after what the bot is doing, and is paid for and retried like any call. */
function compact(d: TeamDecision, member: Member, thread: string): void {
  if (member.profile.remote)
    throw new Refusal('invalid', `Another program serves ${member.name}, and keeps its context itself.`);
  if (isQueueFull(d.state, member)) throw new Refusal('overloaded', `The queue of ${member.name} is full. Try later.`);
  const { id: chain } = startChain(d, { thread });
  d.emit('compaction.queued', { agent: member.name }, chain);
  const instruction = 'The person asked for this conversation to be summarised. There is nothing to answer.';
  d.emit('wake.queued', { agent: member.name, reason: 'compaction', depth: 1, free: true, instruction }, chain);
}

export function reportSummary(d: TeamDecision, { chain: id, data }: TeamEvent<'transcript.compacted'>): void {
  const chain = d.state.chains.get(id ?? 0);
  if (chain && d.state.bots.compacting.has(chain.id))
    postNotice(d, chain, `The working context of ${data.agent} was summarised. The history stays.`);
}

export function introduce(d: TeamDecision, member: Member): void {
  const { id: chain } = startChain(d, { thread: chatThread(member) });
  const instruction =
    'You have just been created. Introduce yourself in two or three sentences: who you are, and what you can be asked for. Call no tool.';
  d.emit('wake.queued', { agent: member.name, reason: 'introduction', depth: 1, free: true, instruction }, chain);
}

/** A bot that works while nobody watches, on a routine or a delivery, calls for its people as it would in a team. */
export function noticeCall(d: TeamDecision, { seq, chain, data }: TeamEvent<'message.posted'>): void {
  const { thread, author, text, turn } = data;
  const conversation = conversationOf(thread);
  if (turn === undefined || (conversation !== 'bot' && conversation !== 'session')) return;
  if (!findMentions(d.state, text).some(({ name }) => name === USER)) return;
  d.emit('attention.requested', mentionMark(author, text, thread, seq), chain);
}
