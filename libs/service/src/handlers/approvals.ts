import { scopeOf } from '#lib/agent';
import type { approvalOperations, ApprovalView, DecideApproval, DecisionView } from '#lib/api';
import { mismatch } from '#lib/json';
import { readGate, readOpenGates, type GateRow } from '#lib/projections';
import { iso, isRefusal, known, Refusal, type Seq } from '#lib/rules';
import { BUILT_IN_TOOLS, eventOf, type TeamEvents } from '#lib/team';
import { teamStream, type Handlers, type TeamContext } from './context.js';
import { opaque, page, positionAfter } from './paging.js';

function decisionView({
  approval,
  decision,
  by,
  reason,
  arguments: edited,
}: TeamEvents['approval.decided']): DecisionView {
  return { id: approval, decision, by, reason, arguments: edited };
}

function approvalView({ id, team, opened_at, request, verdict }: GateRow): ApprovalView {
  const { agent, tool, thread, chain, until, warning } = request;
  const times = { requested_at: iso(opened_at), expires_at: iso(until) };
  return {
    id,
    team,
    agent,
    tool,
    arguments: request.arguments,
    thread,
    chain,
    ...times,
    warning,
    decided: verdict && decisionView(verdict),
  };
}

async function requireGate(team: TeamContext, id: Seq): Promise<GateRow> {
  const { born, name } = await team.read(({ born, settings }) => ({ born, name: settings.name }));
  await team.host.projected();
  const gate = id > born ? await readGate(team.parts.store, team.host.stream.id, id) : undefined;
  if (!gate)
    throw new Refusal('not_found', `No approval ${id} in ${name}. List the open ones with: muster approval list.`);
  return gate;
}

async function checkEdit(team: TeamContext, { id, arguments: edited }: DecideApproval): Promise<void> {
  const gate = team.host.state.gates.get(id);
  if (!edited || !gate) return;
  const name = gate.tool;
  const tool = [...BUILT_IN_TOOLS, ...(await team.parts.toolbox(scopeOf(team.host, gate.turn.member)))].find(
    (other) => other.name === name,
  );
  const problem = tool && mismatch(tool.parameters, edited);
  if (problem) throw new Refusal('invalid', `Those are not arguments for ${name}: ${problem}.`);
}

export const approvalHandlers: Handlers<typeof approvalOperations> = {
  'approval.list'(request, { parts, principal: { account } }) {
    const stream = request.team === undefined ? undefined : teamStream(account, request.team).id;
    const after = positionAfter(request.after, [0, '', 0]);
    return page(
      request,
      (limit) => readOpenGates(parts.store, account, stream, after, limit),
      (gate) => opaque([gate.opened_at, gate.stream, gate.id]),
      approvalView,
    );
  },

  'approval.get': async ({ id }, team) => approvalView(await requireGate(team, id)),

  async 'approval.decide'(request, team) {
    const { id, decision, reason, always, arguments: edited } = request;
    await checkEdit(team, request);
    try {
      const events = await team.change('approval.answered', {
        approval: id,
        decision,
        reason,
        always,
        arguments: edited,
      });
      return decisionView(known(eventOf(events, 'approval.decided'), 'decision').data);
    } catch (error) {
      const first = isRefusal(error, 'not_found') && (await requireGate(team, id)).verdict;
      if (!first) throw error;
      const message = `Approval ${id} was already ${first.decision === 'allow' ? 'allowed' : 'denied'} by ${first.by}.`;
      throw new Refusal('conflict', message, { decided: decisionView(first) });
    }
  },
};
