import { ACCOUNT, qualified } from '#lib/account';
import { mismatch } from '#lib/json';
import { Refusal, RUNTIME } from '#lib/rules';
import { fold } from '../roster/names.js';
import type { TeamDecision } from '../team.js';
import { TEAM_TOOLS } from '../tools/catalog.js';
import type { ApprovalInputs, Gate } from './events.js';

/** Only a person's request gets here: no tool leads to it. */
export function answerGate(d: TeamDecision, answer: ApprovalInputs['approval.answered']): void {
  const gate = d.state.gates.get(answer.approval);
  if (!gate) throw new Refusal('not_found', `No open approval ${answer.approval} in ${d.state.settings.name}.`);
  if (answer.arguments && answer.decision === 'deny') throw new Refusal('invalid', 'Only "allow" takes arguments.');
  const parameters = TEAM_TOOLS.get(gate.tool)?.parameters;
  const problem = answer.arguments && parameters && mismatch(parameters, answer.arguments);
  if (problem) throw new Refusal('invalid', `Those are not arguments for ${gate.tool}: ${problem}.`);
  const { step, chain } = gate.turn;
  const { service, version = service } = step?.calls[step.next]?.outside ?? {};
  if (answer.always && (answer.decision === 'deny' || version === undefined)) {
    throw new Refusal(
      'invalid',
      `Only the tool of a service or an MCP server can be allowed for good. For others, change the team file.`,
    );
  }
  d.accept(chain.id, gate.id);
  d.emit('approval.decided', { ...answer, by: d.actor }, chain.id);
  if (answer.always && version) {
    const tool = service ? gate.tool : qualified(fold(d.state.settings.name), gate.tool);
    d.emit('letter.sent', { to: ACCOUNT, body: { type: 'trust_tool', tool, version, by: d.actor } }, chain.id);
  }
}

export function lapseGate(d: TeamDecision, gate: Gate): void {
  const reason = 'Nobody decided in time.';
  d.emit('approval.decided', { approval: gate.id, decision: 'deny', reason, by: RUNTIME }, gate.turn.chain.id);
}
