import { byteLength } from '#lib/json';
import { Refusal, type Seq } from '#lib/rules';
import type { Ask } from '../asks/events.js';
import { mentionMark } from '../attention/events.js';
import { conversationOf, has } from '../conversations.js';
import { cap } from '../roster/members.js';
import { USER } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { findMentions } from './find-mentions.js';
import { judge, type Verdict } from './outcomes.js';

/** A message by an agent, judged but not yet posted. */
export interface Draft {
  text: string;
  verdicts: Verdict[];
  namesUser: boolean;
}

export interface Wishes {
  in_reply_to?: Seq;
  response_required?: boolean;
  ack_required?: boolean;
}

export function sizeProblem(team: Team, text: string): string | undefined {
  const [size, most] = [byteLength(text), cap(team, 'message_bytes')];
  return size > most ? `The message has ${size} bytes, and the limit is ${most}.` : undefined;
}

export function requireFit(team: Team, text: string): void {
  const problem = sizeProblem(team, text);
  if (problem) throw new Refusal('over_limit', problem);
}

export function draft(d: TeamDecision, turn: Turn, text: string, answering: Ask[]): Draft {
  const mentions = has(conversationOf(turn.chain.thread), 'chat') ? findMentions(d.state, text) : [];
  const named = mentions.filter(({ name }) => name !== USER);
  return { text, verdicts: judge(d.state, turn, named, answering, d.now), namesUser: named.length < mentions.length };
}

/** Posts the draft, records each of its mentions, and opens the asks that follow from them. */
export function post(d: TeamDecision, turn: Turn, { text, verdicts, namesUser }: Draft, wishes: Wishes): Seq {
  const { id: chain, thread } = turn.chain;
  const from = turn.member.name;
  const { in_reply_to, response_required, ack_required } = wishes;
  const required = response_required ? (ack_required ? 'both' : 'response') : ack_required ? 'ack' : undefined;
  const posted = { author: from, text, thread, turn: turn.id, in_reply_to, scripted: turn.scripted || undefined };
  const message = d.emit('message.posted', posted, chain);
  for (const { name: to, outcome, depth, until } of verdicts) {
    const mention = d.emit(
      'mention.recorded',
      { message, from, to, outcome, thread, depth, until, required },
      chain,
      message,
    );
    const expectsAnswer = outcome !== 'reply' || required !== undefined || endsInQuestion(text);
    if (depth !== undefined && expectsAnswer) {
      d.emit('ask.opened', { from, to, response_required, ack_required }, chain, mention);
    }
  }
  if (namesUser) d.emit('attention.requested', mentionMark(from, text, thread, message), chain, message);
  return message;
}

function endsInQuestion(text: string): boolean {
  return /[?？؟][\s*_)"'”」]*$/.test(text.slice(-16));
}
