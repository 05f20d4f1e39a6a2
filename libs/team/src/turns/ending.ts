import { RUNTIME, type Seq } from '#lib/rules';
import { abandonCall } from '../calls/abandon.js';
import { postNotice } from '../chat/notices.js';
import type { TeamDecision } from '../team.js';
import type { Turn, TurnOutcome } from './events.js';

/** Ends a turn wherever it stands, and leaves its transcript with a result for every tool call. */
export function endTurn(
  d: TeamDecision,
  turn: Turn,
  outcome: TurnOutcome,
  { closing, reason }: { closing?: Seq; reason?: string },
): void {
  const { id, member, chain, step, gate } = turn;
  if (gate) d.emit('approval.decided', { approval: gate.id, decision: 'deny', reason, by: RUNTIME }, chain.id);
  let result = turn.call?.kind === 'tool' ? 'Interrupted: the outcome is unknown.' : 'Not run: the turn was ended.';
  if (turn.call) abandonCall(d, turn, 'stopped');
  for (const call of step?.calls.slice(step.next) ?? []) {
    d.emit('tool.finished', { turn: id, tool: call.name, status: 'skipped', result }, chain.id);
    result = 'Not run: the turn was ended.';
  }
  const ended = { turn: id, agent: member.name, thread: chain.thread, outcome, entries: turn.entries, closing, reason };
  const seq = d.emit('turn.ended', ended, chain.id);
  if (outcome === 'failed') postNotice(d, chain, `The turn of ${member.name} failed. ${reason}`, seq);
  if (outcome === 'bounded') postNotice(d, chain, `The turn of ${member.name} was cut short. ${reason}`, seq);
}
