import type { AnswerPart, TeamEvent } from '#lib/team';
import type { PastSpan } from './tracing.js';

// What the events of a chain look like as spans, by OpenTelemetry's conventions for generative AI.

export type CallEnding = TeamEvent<'model.answered' | 'call.failed' | 'call.abandoned' | 'tool.returned'>;

/** A model can ask for a tool by any name. */
const LONGEST_TOOL_NAME = 64;

/** `answered` or `ok`, or else what went wrong. */
export function outcomeOf(ending: CallEnding): string {
  switch (ending.type) {
    case 'model.answered':
      return 'answered';
    case 'call.failed':
      return ending.data.kind;
    case 'call.abandoned':
      return ending.data.reason;
    case 'tool.returned':
      return ending.data.status;
  }
}

/** A call to the server's default model names none when it starts. */
export function modelOf(started: TeamEvent<'call.started'>, ending: CallEnding): string {
  return ('model' in ending.data && ending.data.model) || (started.data.model ?? 'default');
}

export function turnSpan(
  started: TeamEvent<'turn.started'>,
  ended: TeamEvent<'turn.ended'>,
  heard?: TeamEvent<'message.posted'>[],
): PastSpan {
  const { agent, thread, depth } = started.data;
  const { outcome, reason } = ended.data;
  const messages = heard?.map(({ data }) => ({
    role: 'user',
    name: data.author,
    parts: [{ type: 'text', content: data.text }],
  }));
  return {
    name: `invoke_agent ${agent}`,
    seq: started.seq,
    parent: started.chain ?? 0,
    from: started.time,
    to: ended.time,
    error: outcome === 'failed' ? outcome : undefined,
    why: reason,
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': agent,
      'gen_ai.conversation.id': thread,
      'gen_ai.input.messages': messages && JSON.stringify(messages),
      'muster.seq': started.seq,
      'muster.depth': depth,
      'muster.outcome': outcome,
    },
  };
}

export function chatSpan(started: TeamEvent<'call.started'>, ending: CallEnding, withContent: boolean): PastSpan {
  const id = modelOf(started, ending);
  const slash = id.indexOf('/');
  const model = id.slice(slash + 1);
  const answer = ending.type === 'model.answered' ? ending.data : undefined;
  const finish = answer?.cut_off ? 'length' : answer?.parts.some(({ type }) => type === 'tool') ? 'tool_call' : 'stop';
  return {
    name: `chat ${model}`,
    seq: started.seq,
    parent: started.data.turn,
    from: started.time,
    to: ending.time,
    client: true,
    error: answer ? undefined : outcomeOf(ending),
    why: ending.type === 'call.failed' ? ending.data.message : undefined,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': slash < 0 ? id : id.slice(0, slash),
      'gen_ai.request.model': model,
      'gen_ai.response.finish_reasons': answer && [finish],
      'gen_ai.usage.input_tokens': answer && answer.usage.input + answer.usage.cached,
      'gen_ai.usage.cache_read.input_tokens': answer?.usage.cached,
      'gen_ai.usage.output_tokens': answer?.usage.output,
      'gen_ai.output.messages':
        answer && withContent
          ? JSON.stringify([{ role: 'assistant', parts: answer.parts.map(messagePart), finish_reason: finish }])
          : undefined,
      'muster.seq': ending.seq,
      'muster.attempt': started.data.attempt,
      'muster.compaction': started.data.kind === 'compaction' || undefined,
      'muster.cost_usd': answer?.cost === undefined ? undefined : answer.cost / 1e6,
    },
  };
}

function messagePart(part: AnswerPart): object {
  return part.type === 'tool'
    ? { type: 'tool_call', id: part.id, name: part.name, arguments: part.arguments }
    : { type: part.type, content: part.text };
}

/** A team tool takes no time, so the event that finishes it is also its start. */
export function toolSpan(
  started: TeamEvent<'call.started' | 'tool.finished'>,
  ending: CallEnding | TeamEvent<'tool.finished'>,
  withContent: boolean,
): PastSpan {
  const tool = (started.data.tool ?? '').slice(0, LONGEST_TOOL_NAME);
  const outcome = ending.type === 'tool.finished' ? ending.data.status : outcomeOf(ending);
  return {
    name: `execute_tool ${tool}`,
    seq: started.seq,
    parent: started.data.turn,
    from: started.time,
    to: ending.time,
    error: outcome === 'ok' ? undefined : outcome,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.call.result': withContent && 'result' in ending.data ? ending.data.result : undefined,
      'muster.seq': ending.seq,
    },
  };
}

export function gateSpan(requested: TeamEvent<'approval.requested'>, decided: TeamEvent<'approval.decided'>): PastSpan {
  return {
    name: `approval ${requested.data.tool}`,
    seq: requested.seq,
    parent: requested.data.turn,
    from: requested.time,
    to: decided.time,
    attributes: { 'muster.seq': requested.seq, 'muster.decision': decided.data.decision },
  };
}
