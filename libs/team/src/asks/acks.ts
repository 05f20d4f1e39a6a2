import { listed } from '#lib/json';
import { Refusal, type Seq } from '#lib/rules';
import type { Chain } from '../chains/events.js';
import { requireFit } from '../chat/posting.js';
import { findMember, requireMember } from '../roster/members.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { id, object, teamTool, text } from '../tools/tool.js';
import type { Turn } from '../turns/events.js';
import type { WakeReason } from '../wakes/events.js';
import { isInTurn } from './asks.js';
import { debtorOf, type Ack, type Ask } from './events.js';

const BARE =
  /^(?:\P{L}|ok(?:ay)?|ack(?:nowledged)?|yes|sure|got it|on it|understood|will do|noted|roger|thanks|done|네|예|알겠습니다|확인(?:했습니다)?|收到|好的|了解(?:しました)?|はい)*$/iu;

function step(ask: Ask): { ask: Seq; message: Seq; from: string; to: string } {
  return { ask: ask.id, message: ask.message, from: ask.from.name, to: ask.to.name };
}

function wake(d: TeamDecision, ask: Ask, member: Member, reason: WakeReason, cause: Seq, words?: string): void {
  const [depth, other] = member === ask.from ? [ask.depth, ask.to] : [ask.recipientDepth, ask.from];
  const data = { agent: member.name, reason, depth, from: other.name, ask: ask.id, about: ask.message, text: words };
  d.emit('wake.queued', data, ask.chain.id, cause);
}

function owedBy(turn: Turn, owed: Ack['owed'], message: Seq): [Ask, ...Ask[]] {
  const all = [...turn.chain.asks].filter(
    (ask) => ask.ack?.owed === owed && ask.ack.shown && debtorOf(ask, ask.ack) === turn.member,
  );
  const [first, ...others] = all.filter((ask) => ask.message === message);
  if (first) return [first, ...others];
  const messages = listed(all.map((ask) => String(ask.message)));
  throw new Refusal('invalid', `You owe no ${owed} for message ${message}. Messages that wait for one: ${messages}.`);
}

export function isRestatement(words: string): boolean {
  return words.trim() !== '' && (words.length >= 40 || !BARE.test(words));
}

export function restate(d: TeamDecision, ask: Ask, restatement: string): void {
  wake(d, ask, ask.from, 'ack', d.emit('ack.sent', { ...step(ask), restatement }, ask.chain.id), restatement);
}

export const ackSend = teamTool<{ message: Seq; restatement: string }>({
  name: 'ack_send',
  toolset: 'chat',
  description: 'Acknowledge a message that requires an ACK by restating, in your own words, what you will do.',
  parameters: object(['message', 'restatement'], { message: id(), restatement: { type: 'string' } }),
  run(d, turn, { message, restatement }) {
    const [ask] = owedBy(turn, 'restatement', message);
    requireFit(d.state, restatement);
    if (!isRestatement(restatement)) {
      throw new Refusal('invalid', 'That is not a restatement. Say in your own words what you were asked to do.');
    }
    restate(d, ask, restatement);
    const result = `${ask.from.name} will verify it. Go ahead: a correction will wake you.`;
    const isAll = ask.ackOnly && hasNothingElse(d.state, turn);
    return isAll ? { result: `${ask.from.name} will verify it.`, ends_turn: true } : { result };
  },
});

export const ackVerify = teamTool<{ message: Seq; correction?: string; from?: string }>({
  name: 'ack_verify',
  toolset: 'chat',
  description: 'Confirm the restatement of a message that you sent with ack_required, or correct it.',
  parameters: object(['message'], {
    message: id('The id of your message.'),
    correction: { type: 'string', description: 'What was misunderstood. Leave out to confirm.' },
    from: text('Whose ACK, if several members sent one.'),
  }),
  run(d, turn, { message, correction: given, from }) {
    const correction = given?.trim() || undefined;
    const sender = from === undefined ? undefined : requireMember(d.state, from);
    const owed = owedBy(turn, 'verification', message);
    const asks = owed.filter((ask) => !sender || ask.to === sender);
    requireFit(d.state, correction ?? '');
    if (asks.length === 0 || (correction && asks.length > 1)) {
      throw new Refusal('invalid', `Say whose ACK you mean with "from": ${listed(owed.map((ask) => ask.to.name))}.`);
    }
    for (const ask of asks) {
      const verified = d.emit('ack.verified', { ...step(ask), correction }, ask.chain.id);
      if (correction) wake(d, ask, ask.to, 'ack_corrected', verified, correction);
      else if (!ask.ackOnly && !hasAnswered(ask)) wake(d, ask, ask.to, 'ack_confirmed', verified);
    }
    const result = correction ? 'The correction was sent. A new ACK will wake you.' : 'Confirmed.';
    return { result, ends_turn: (owed[0].ackOnly && hasNothingElse(d.state, turn)) || undefined };
  },
});

/** Whether the steps of the closed loop were all that the turn had to do, which saves a model call to end it. */
function hasNothingElse({ policy }: Team, { member, chain }: Turn): boolean {
  if (policy.busy?.has(member.id)) return false;
  return ![...chain.asks].some((ask) =>
    ask.ack ? ask.ack.shown && debtorOf(ask, ask.ack) === member : ask.shown && ask.to === member && !ask.ackOnly,
  );
}

function hasAnswered(ask: Ask): boolean {
  const running = isInTurn(ask.to, ask.chain) ? (ask.to.turns.get(ask.chain.thread)?.posts ?? []) : [];
  return ask.answers.length > 0 || [ask.lastPost, ...running].some((post) => post?.woke.includes(ask.from.id));
}

/** Whoever ended a turn while owing a step is reminded once. After that, the other side or the lead is told. */
export function chaseAcks(d: TeamDecision, chain: Chain): void {
  if (chain.asks.size === 0) return;
  const lead = d.state.policy.lead === undefined ? undefined : findMember(d.state, d.state.policy.lead);
  for (const ask of chain.asks) {
    const { ack } = ask;
    if (!ack?.shown || isInTurn(debtorOf(ask, ack), chain)) continue;
    const [debtor, other] = ack.owed === 'restatement' ? [ask.to, ask.from] : [ask.from, ask.to];
    const data = { ...step(ask), owed: ack.owed };
    const [due, missing] =
      debtor === ask.to
        ? (['ack_due', 'ack_missing'] as const)
        : (['verification_due', 'verification_missing'] as const);
    // A recipient whose turn failed is not asked again: the asker hears the cause when the ask closes.
    if (debtor === ask.to && ask.failure) d.emit('ack.missed', data, chain.id);
    else if (ack.reminders < (debtor === lead ? 2 : 1))
      wake(d, ask, debtor, due, d.emit('ack.reminded', data, chain.id));
    else if (!lead || lead === debtor || lead === other)
      wake(d, ask, other, missing, d.emit('ack.missed', data, chain.id));
    else {
      const instruction = `${debtor.name} gave ${other.name} no ${ack.owed} of message ${ask.message}, even when reminded. Do not count on that hand-off: carry it yourself if it matters.`;
      const escalation = { agent: lead.name, reason: 'mission', depth: 1, instruction } as const;
      d.emit('wake.queued', escalation, chain.id, d.emit('ack.missed', data, chain.id));
    }
  }
}
