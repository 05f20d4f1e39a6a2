import { listed } from '#lib/json';
import { known } from '#lib/rules';
import { mentionMark } from '../attention/events.js';
import { postNotice } from '../chat/notices.js';
import { readAddress } from '../deliveries/addresses.js';
import type { TurnReport } from '../deliveries/summons/events.js';
import { summon, withdraw } from '../deliveries/summons/summons.js';
import type { TeamDecision } from '../team.js';
import { orderOf, type Room, type RoomEnding, type RoomRun, type Said, type Seat } from './events.js';
import { yourTurn } from './instructions.js';
import { readNaming } from './naming.js';
import { reseat } from './reseating.js';

const PASS = /^[*_`]*(?:pass|\(pass\.?\))[*_`.]*$/i;

/** Gives the floor to the next seat or ends the rounds, unless a seat is speaking. */
export function moveOn(d: TeamDecision, room: Room): void {
  for (let run = room.runs[0]; run && !run.speaker; run = room.runs[0]) {
    const next = room.runs.length > 1 ? 'superseded' : nextTurn(run);
    if (typeof next === 'string') endRounds(d, run, next);
    else if (!d.state.paused) call(d, run, next);
    else if (!run.hold.forPerson) d.emit('room.held', { room: room.settings.name }, run.chain.id);
    else return;
  }
}

interface Chance {
  seat: Seat;
  round: number;
}

function nextTurn(run: RoomRun): Chance | 'settled' | 'bounded' {
  const { settings, recent } = run.room;
  if (run.messages >= settings.messages) return 'bounded';
  const isDue = (seat: Seat): boolean =>
    run.invited.has(seat) && !seat.stopped && newsFor(seat, recent, seat.called).length > 0;
  for (let { round } = run; ; round++) {
    const seat = orderOf(run.room, round).find((one) => (round > run.round || !run.behind.has(one)) && isDue(one));
    if (seat) return { seat, round };
    if (run.lively < round) return 'settled';
    if (round >= settings.rounds) return 'bounded';
  }
}

function newsFor({ address }: Seat, recent: Said[], since: number): Said[] {
  return recent.filter(({ id, author }) => id > since && author !== address);
}

function call(
  d: TeamDecision,
  { room, chain }: RoomRun,
  { seat, round }: Chance,
  patience = room.settings.turn_seconds * 1000,
): void {
  const called = { room: room.settings.name, seat: seat.address, round, until: d.now + patience };
  d.because(d.emit('room.called', called, chain.id), () =>
    summon(d, chain, {
      owner: chain.id,
      to: readAddress(seat.address, d.state.settings.name),
      patience,
      conversation: String(room.id),
      reason: 'room',
      messages: newsFor(seat, room.recent, seat.read).map(({ id, ...words }) => words),
      instruction: yourTurn(room, seat),
      depth: 1,
      turns: 1,
    }),
  );
}

/** The speaker's turn has ended. */
export function hear(d: TeamDecision, run: RoomRun, report: TurnReport): void {
  const { room, chain } = run;
  const { seat, until } = known(run.speaker, 'speaker');
  // The search for a bot that has moved is part of its turn, and so cannot outlast that.
  const movedTo = report.status === 'failed' && d.now < until ? report.moved_to : undefined;
  if (movedTo && reseat(d, room, seat, movedTo)) return call(d, run, { seat, round: run.round }, until - d.now);
  const { address } = seat;
  const about = { room: room.settings.name, seat: address };
  if (report.status === 'failed') {
    const passed = d.emit('room.passed', { ...about, reason: report.reason }, chain.id);
    postNotice(d, chain, `The turn of ${address} counts as a pass. ${report.reason}`, passed);
  } else if (report.status === 'silent' || (report.text.length < 20 && PASS.test(report.text))) {
    d.emit('room.passed', about, chain.id);
  } else {
    const { text, scripted } = report;
    const { thread } = room;
    const message = d.emit('message.posted', { author: address, text, thread, scripted }, chain.id);
    const naming = readNaming(room.settings.members, d.state.settings.name, text);
    const named = [...naming.seats.keys()].filter((other) => other !== address);
    d.emit('room.spoke', { ...about, named, everyone: naming.everyone !== undefined || undefined }, chain.id, message);
    if (naming.user) d.emit('attention.requested', mentionMark(address, text, thread, message), chain.id, message);
  }
  moveOn(d, room);
}

/** Takes the floor from a speaker that has been stopped or has lost its seat. */
export function interrupt(d: TeamDecision, { runs: [run], seats, settings }: Room): void {
  const seat = run?.speaker?.seat;
  if (!run || !seat || (!seat.stopped && seats.includes(seat))) return;
  const reason = seat.stopped ? `A person stopped ${seat.address}.` : `${seat.address} has left the room.`;
  withdraw(d, run.chain.id, reason);
  d.emit('room.passed', { room: settings.name, seat: seat.address, reason }, run.chain.id);
}

/** Ends the rounds, and their chain unless that has been stopped. */
export function endRounds(d: TeamDecision, run: RoomRun, ending: RoomEnding, why?: string): void {
  const { room, chain, round: rounds, messages } = run;
  const unanswered = room.seats.filter((seat) => run.named.has(seat)).map(({ address }) => address);
  withdraw(d, chain.id, why ?? '');
  const ended = d.emit('room.ended', { room: room.settings.name, ending, rounds, messages, unanswered }, chain.id);
  if (!d.state.chains.has(chain.id)) return;

  const left = unanswered.length > 0 ? `Named, and left without a turn: ${listed(unanswered)}.` : undefined;
  const reason = [why ?? causeOf(run, ending), left].filter(Boolean).join(' ') || undefined;
  if (reason && ending !== 'superseded') postNotice(d, chain, reason, ended);
  const status = ending === 'superseded' ? 'stopped' : ending;
  const result = messages > 0 ? known(chain.last, 'message').text : null;
  d.emit('chain.ended', { status, result, reason, usage: { ...chain.usage } }, chain.id, ended);
}

function causeOf({ room: { settings }, messages }: RoomRun, ending: RoomEnding): string | undefined {
  if (ending === 'superseded') return 'A person wrote again.';
  if (ending !== 'bounded') return undefined;
  const [limit, noun] = messages >= settings.messages ? [settings.messages, 'message'] : [settings.rounds, 'round'];
  return `The room reached its limit of ${limit} ${noun}${limit === 1 ? '' : 's'}.`;
}
