import { excerpt, isJsonObject } from '#lib/json';
import type { Seq } from '#lib/rules';
import type { Chain } from '../../chains/events.js';
import { isSilence } from '../../chat/silence.js';
import type { Errand, ErrandOutcome } from '../../errands/events.js';
import { cap } from '../../roster/members.js';
import { USER } from '../../roster/names.js';
import type { TeamDecision } from '../../team.js';
import { isLocal, writeAddress, type BotAddress } from '../addresses.js';
import type { Summons, TurnReport, TurnRequest, Words } from './events.js';
import { PEER_TURN, type PeerTurn } from './peer-turns.js';
import { arrive, cancelVisit, sendLetter, takeReport } from './visits.js';

interface Call extends TurnRequest {
  owner: Seq;
  to: BotAddress;
  /** How long the report may take. */
  patience: number;
}

/**
 * Has an address take a turn: a member directly, another team's by letter, a peer by an errand.
 * Unless it is withdrawn, exactly one `summons.ended` follows, to which its owner reacts.
 */
export function summon(d: TeamDecision, chain: Chain, { owner, to, patience, ...request }: Call): void {
  const home = d.state.settings.name;
  const until = d.now + patience;
  const summons = d.emit('summons.sent', { owner, to, turns: request.turns, until }, chain.id);
  const { id, metadata, traceparent } = chain;
  const arrival = { ...request, summons, owner, agent: to.name, chain: id, metadata, traceparent };
  const messages = request.messages.map((words) => forAbroad(words, home));
  d.because(summons, () => {
    if (to.peer) {
      const { conversation, instruction, depth } = request;
      const input: PeerTurn = { peer: to.name, conversation, instruction, messages, depth, owner };
      d.emit('errand.started', { job: PEER_TURN, input, until }, id);
    } else if (to.team === undefined) arrive(d, arrival);
    else sendLetter(d, to.team, { type: 'summons', ...arrival, team: home, messages }, id);
  });
}

/** Elsewhere a bare name would mean someone else, and a file, which is stored with this team, cannot be read. */
function forAbroad({ author, text, attachments = [] }: Words, home: string): PeerTurn['messages'][number] {
  const files = attachments.map((file) => `Attached: ${file.name}\n${file.text ?? '(It has no text to show here.)'}`);
  return {
    author: author === USER || /[/:]/.test(author) ? author : `${home}/${author}`,
    text: [text, ...files].join('\n\n'),
  };
}

/** Stops the owner's summons, if it has one, and all that followed from it. */
export function withdraw(d: TeamDecision, owner: Seq, reason: string): void {
  const summons = d.state.deliveries.summonses.get(owner);
  if (summons)
    d.because(d.emit('summons.withdrawn', { owner, reason }, summons.chain.id), () => recall(d, summons, reason));
}

function recall(d: TeamDecision, { id: summons, owner, to, chain }: Summons, reason: string): void {
  if (isLocal(to)) return cancelVisit(d, { summons, owner }, reason);
  if (to.team !== undefined) {
    const team = d.state.settings.name;
    return sendLetter(d, to.team, { type: 'summons_withdrawn', team, summons, owner, reason }, chain.id);
  }
  // A peer's errand is the event right after its summons.
  const errand = summons + 1;
  if (d.state.errands.has(errand)) d.emit('errand.abandoned', { errand, reason: 'stopped' }, chain.id);
}

/** Ends a summons without a report. How many of the lent turns were taken is unknown, so all count as taken. */
export function giveUp(d: TeamDecision, summons: Summons, reason: string): Seq {
  const { owner, turns, chain } = summons;
  return d.emit('summons.ended', { owner, status: 'failed', reason, turns }, chain.id);
}

export function timeOut(d: TeamDecision, summons: Summons): void {
  d.accept(summons.chain.id, summons.id);
  const waited = spanOf((summons.deadline?.at ?? d.now) - summons.since);
  const reason = `${writeAddress(summons.to)} gave no answer within ${waited}.`;
  d.because(giveUp(d, summons, reason), () => recall(d, summons, reason));
}

function spanOf(duration: number): string {
  const seconds = Math.round(duration / 1000);
  return seconds % 3600 === 0 ? `${seconds / 3600} h` : seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
}

export function takePeerReply(d: TeamDecision, errand: Errand, outcome: ErrandOutcome): void {
  const { owner } = errand.input as PeerTurn;
  takeReport(d, { summons: errand.id - 1, owner }, peerReport(outcome, cap(d.state, 'message_bytes')));
}

function peerReport({ status, result }: ErrandOutcome, longest: number): TurnReport {
  if (status === 'error') return { status: 'failed', reason: result, turns: 1 };
  const text = isJsonObject(result) && typeof result.text === 'string' ? result.text.trim() : '';
  return isSilence(text)
    ? { status: 'silent', turns: 1 }
    : { status: 'answered', text: excerpt(text, longest), turns: 1 };
}
