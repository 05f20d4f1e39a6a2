import { known, Refusal, type Seq } from '#lib/rules';
import { postClosing } from '../chat/closing.js';
import { conversationOf, has } from '../conversations.js';
import { tasksInHand } from '../tasks/tasks.js';
import type { TeamDecision } from '../team.js';
import { endTurn } from '../turns/ending.js';
import type { Turn } from '../turns/events.js';
import { correct, goOn, takeStep } from '../turns/steps.js';
import { chargeTool } from './charges.js';
import type { AnswerPart, Call, CallInputs } from './events.js';
import { finishTool, runLookedUp } from './tool-calls.js';

export const CUT_OFF =
  'Your answer was cut off by the length limit, so nothing of it took effect. Say or do less at once.';
const KEEPS_CUT_OFF =
  "Its answers were cut off by the length limit, which counts reasoning too. Ask for less, or raise the provider's max_output (MUSTER_<PROVIDER>_MAX_OUTPUT).";

export function textOf(parts: AnswerPart[]): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

/** Logs the result of a call, unless the turn has stopped waiting for that attempt. */
export function acceptResult(
  d: TeamDecision,
  result: { turn: Seq; call: Seq; lease?: Seq },
  of: 'model' | 'tool',
): { turn: Turn; call: Call } {
  const turn = d.state.turns.get(result.turn);
  const call = turn?.call;
  if (!turn || call?.id !== result.call || call.lease !== result.lease)
    throw new Refusal(
      'conflict',
      `That call is no longer open: turn ${result.turn} has ended, has another holder, or waits for a tool.`,
    );
  if ((call.kind === 'tool' || call.kind === 'service') !== (of === 'tool'))
    throw new Refusal('invalid', `Call ${call.id} is not a ${of} call.`);
  d.accept(turn.chain.id, call.id);
  return { turn, call };
}

export function takeAnswer(d: TeamDecision, answer: CallInputs['model.answered']): void {
  const { turn, call } = acceptResult(d, answer, 'model');
  if (call.kind === 'compaction') return takeSummary(d, turn);
  if (known(turn.step, 'step').calls.length > 0) return takeStep(d, turn);
  if (answer.cut_off) return correct(d, turn, CUT_OFF, KEEPS_CUT_OFF);
  const closed = postClosing(d, turn, textOf(answer.parts));
  if ('problem' in closed) correct(d, turn, closed.problem);
  else endTurn(d, turn, closed.closing === undefined ? 'silent' : 'answered', closed);
}

/** A summary may forget things, so what the agent must not forget is restated from the team's state. */
function takeSummary(d: TeamDecision, turn: Turn): void {
  const { member, chain } = turn;
  // The transcript is the thread's, and other chains in it may have asks open too.
  const asks = [...d.state.asks.values()].filter((ask) => ask.chain.thread === chain.thread);
  const conversation = conversationOf(chain.thread);
  const facts = {
    turn: turn.id,
    agent: member.name,
    thread: chain.thread,
    tasks: has(conversation, 'shared') ? tasksInHand(member) : undefined,
    owes: asks
      .filter((ask) => ask.to === member && ask.shown)
      .map((ask) => ({ agent: ask.from.name, message: ask.message })),
    awaits: asks.filter((ask) => ask.from === member).map((ask) => ({ agent: ask.to.name, message: ask.message })),
    notes: has(conversation, 'memory') ? [...member.notes.values()].map((note) => note.seq) : [],
  };
  const compacted = d.emit('transcript.compacted', facts, chain.id);
  if (d.state.bots.compacting.has(chain.id)) d.because(compacted, () => endTurn(d, turn, 'silent', {}));
  else goOn(d, turn, compacted);
}

export function takeToolResult(d: TeamDecision, returned: CallInputs['tool.returned']): void {
  const { turn, call } = acceptResult(d, returned, 'tool');
  chargeTool(d, turn, call, returned.bill);
  const { status, result } = returned;
  // A failure's text is short and the rules quote it; a result may be large, and is logged once.
  const ruled = status === 'ok' ? runLookedUp(d, turn, result) : undefined;
  finishTool(d, turn, ruled ?? { status, result: status === 'ok' ? undefined : result });
  takeStep(d, turn);
}
