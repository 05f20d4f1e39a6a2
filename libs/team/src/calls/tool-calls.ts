import { listed, mismatch, type JsonObject } from '#lib/json';
import { known, Refusal } from '#lib/rules';
import { reservation, waitForBudget } from '../budgets/reservations.js';
import { conversationOf } from '../conversations.js';
import type { TeamDecision } from '../team.js';
import { BUILT_IN_TOOLS, isEquipped, needsApproval, TEAM_TOOLS } from '../tools/catalog.js';
import type { TeamTool } from '../tools/tool.js';
import type { Turn } from '../turns/events.js';
import { signatureOf, type CallEvents, type Step, type ToolCall } from './events.js';

type Ending = Pick<CallEvents['tool.finished'], 'status' | 'result' | 'ends_turn'>;

const UNCERTAIN = 'This same call was made before, and it is unknown whether it took effect.';

/** Lets the step's calls take effect in order, until one has to wait for a person or for the outside. */
export function runTools(d: TeamDecision, turn: Turn, step: Step): 'done' | 'waiting' {
  for (let call = step.calls[step.next]; call; call = step.calls[step.next]) {
    const ending = runTool(d, turn, step, call);
    if (!ending) return 'waiting';
    finishTool(d, turn, ending);
  }
  return 'done';
}

export function finishTool(d: TeamDecision, turn: Turn, { status, result, ends_turn }: Ending): void {
  const { step } = turn;
  const tool = step?.calls[step.next]?.name ?? '';
  const edited = step?.verdict?.arguments;
  const rule = TEAM_TOOLS.get(tool);
  const blocks = (status !== 'ok' && (!rule || needsApproval(turn.member, rule))) || undefined;
  d.emit('tool.finished', { turn: turn.id, tool, status, result, edited, blocks, ends_turn }, turn.chain.id);
}

/** The arguments with which the step's next call runs. */
export function argumentsOf(step: Step, call: ToolCall): JsonObject {
  return step.verdict?.arguments ?? call.arguments;
}

function runTool(d: TeamDecision, turn: Turn, step: Step, call: ToolCall): Ending | undefined {
  const team = d.state;
  const { member, chain } = turn;
  const { name, outside } = call;
  const { verdict } = step;
  const rule = TEAM_TOOLS.get(name);
  const tool = rule ?? (outside && { name, toolset: outside.toolset });
  const args = argumentsOf(step, call);

  if (call.problem) return { status: 'error', result: call.problem };
  if (step.blocked)
    return { status: 'skipped', result: 'Not run, because an earlier call of this step did not succeed.' };
  if (verdict?.decision === 'deny')
    return { status: 'denied', result: `Not allowed. ${verdict.reason ?? 'A person denied it.'}` };
  const conversation = conversationOf(chain.thread);
  if (!tool || !isEquipped(team, member, tool, conversation)) {
    const own = BUILT_IN_TOOLS.filter((other) => isEquipped(team, member, other, conversation)).map(
      (other) => other.name,
    );
    const names = listed([...own, ...(member.profile.tools ?? [])]);
    return { status: 'error', result: `You have no tool ${JSON.stringify(name)}. You have: ${names}.` };
  }
  const problem = rule && mismatch(rule.parameters, args);
  if (problem) return { status: 'error', result: `Bad arguments: ${problem}.` };

  const uncertain = team.uncertain.size > 0 && team.uncertain.has(signatureOf(name, args));
  if (!verdict && (uncertain || outside?.gated || needsApproval(member, tool))) {
    const refused = rule?.check && attempt(d, () => rule.check?.(team, turn, args));
    if (refused) return refused;
    const until = d.now + team.settings.limits.approval_timeout;
    const gate = { turn: turn.id, agent: member.name, thread: chain.thread, tool: name, arguments: args, until };
    d.emit('approval.requested', { ...gate, warning: uncertain ? UNCERTAIN : undefined }, chain.id, step.answer);
    return undefined;
  }
  if (rule && !rule.looksUp) return runRule(d, turn, rule, args);
  if (team.paused || member.paused) {
    d.emit('turn.held', { turn: turn.id, reason: 'parked' }, chain.id);
    return undefined;
  }
  const reserved = reservation(team, turn);
  if (!reserved) {
    waitForBudget(d, turn);
  } else {
    const until = d.now + (outside?.timeout ?? 0);
    const started = { tool: name, agent: member.name, thread: chain.thread, attempt: turn.restarts + 1, until };
    const kind = outside?.service ? 'service' : 'tool';
    const worstCase = { reserved: reserved.tokens || undefined, cost: reserved.cost || undefined };
    d.emit('call.started', { turn: turn.id, kind, ...started, ...worstCase }, chain.id);
  }
  return undefined;
}

/** If the call that has just returned was a team tool's look-up, runs that tool's rule with what was found. */
export function runLookedUp(d: TeamDecision, turn: Turn, found: string): Ending | undefined {
  const step = known(turn.step, 'step');
  const call = known(step.calls[step.next], 'tool call');
  const rule = TEAM_TOOLS.get(call.name);
  return rule && runRule(d, turn, rule, argumentsOf(step, call), JSON.parse(found) as JsonObject);
}

function runRule(d: TeamDecision, turn: Turn, rule: TeamTool, args: JsonObject, found: JsonObject = {}): Ending {
  return attempt(d, (): Ending => ({ status: 'ok', ...rule.run(d, turn, args, found) }));
}

/** A refusal tells the model that nothing changed, so one that comes after an event is a bug like any other throw. */
function attempt<T>(d: TeamDecision, rule: () => T): T | Ending {
  const emitted = d.events.length;
  try {
    return rule();
  } catch (error) {
    if (error instanceof Refusal && d.events.length === emitted) return { status: 'error', result: error.message };
    throw error;
  }
}
