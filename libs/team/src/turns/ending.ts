import { RUNTIME, type Seq } from '#lib/rules';
import { abandonCall, mayHaveActed, unknownOutcome } from '../calls/abandon.js';
import { postNotice } from '../chat/notices.js';
import type { TeamDecision } from '../team.js';
import type { Turn, TurnOutcome } from './events.js';

const NOT_RUN = { status: 'skipped', result: 'Not run: the turn was ended.' } as const;

/** Ends a turn wherever it stands, and leaves its transcript with a result for every tool call. */
export function endTurn(
  d: TeamDecision,
  turn: Turn,
  outcome: TurnOutcome,
  { closing, reason }: { closing?: Seq; reason?: string },
): void {
  const { id, member, chain, step, gate } = turn;
  if (gate) d.emit('approval.decided', { approval: gate.id, decision: 'deny', reason, by: RUNTIME }, chain.id);
  const interrupted = mayHaveActed(turn) ? step?.calls[step.next] : undefined;
  if (turn.call) abandonCall(d, turn, 'stopped');
  for (const call of step?.calls.slice(step.next) ?? []) {
    const ending = call === interrupted ? unknownOutcome('The turn was stopped while it ran.') : NOT_RUN;
    d.emit('tool.finished', { turn: id, tool: call.name, ...ending }, chain.id);
  }
  const ended = { turn: id, agent: member.name, thread: chain.thread, outcome, entries: turn.entries, closing, reason };
  const seq = d.emit('turn.ended', ended, chain.id);
  if (outcome === 'failed') postNotice(d, chain, `The turn of ${member.name} failed. ${reason}`, seq);
  if (outcome === 'bounded') postNotice(d, chain, `The turn of ${member.name} was cut short. ${reason}`, seq);
}
