import { excerpt, isJsonObject, mismatch, parseJson } from '#lib/json';
import type { ModelAnswer, ModelPart } from '#lib/models';
import { chatRead, CUT_OFF, type AnswerPart, type OutsideTraits, type Usage } from '#lib/team';
import { traitsOf } from '#lib/tools';
import type { Front } from './prompts/front.js';

const CHAT_READ: OutsideTraits = { toolset: chatRead.toolset, timeout: 60_000, repeatable: true };
const MOST_TOOL_CALLS = 128;

/** Readies an answer for the log: parses each call's arguments, and stamps it with what the rules cannot know. */
export function stampParts({ parts, cutOff }: Pick<ModelAnswer, 'parts' | 'cutOff'>, front: Front): AnswerPart[] {
  let calls = 0;
  return parts.map((part) => {
    if (part.type !== 'tool') return part;
    const stamped = stampCall(part, front);
    if (cutOff) return { ...stamped, problem: CUT_OFF };
    return ++calls > MOST_TOOL_CALLS
      ? { ...stamped, problem: `An answer makes at most ${MOST_TOOL_CALLS} tool calls.` }
      : stamped;
  });
}

function stampCall(part: Extract<ModelPart, { type: 'tool' }>, front: Front): Extract<AnswerPart, { type: 'tool' }> {
  const { id, name, provider } = part;
  const parsed = parseJson(part.arguments.trim() || '{}');
  if ('problem' in parsed || !isJsonObject(parsed.value)) {
    const why = 'problem' in parsed ? parsed.problem : 'is not a JSON object';
    return {
      type: 'tool',
      id,
      name,
      arguments: {},
      provider,
      problem: `Bad arguments: ${excerpt(part.arguments, 200)} ${why}.`,
    };
  }
  const tool = name === chatRead.name ? chatRead : front.outside.get(name);
  const outside = tool && (tool === chatRead ? CHAT_READ : traitsOf(tool));
  const problem = tool && mismatch(tool.parameters, parsed.value);
  return {
    type: 'tool',
    id,
    name,
    arguments: parsed.value,
    provider,
    outside,
    problem: problem && `Bad arguments: ${problem}.`,
  };
}

/** Whatever a provider reports, the ledger gets whole numbers that are not negative. */
export function wholeUsage({ input, cached, output }: Usage): Usage {
  const whole = (tokens: number): number =>
    Number.isFinite(tokens) ? Math.min(Math.max(0, Math.round(tokens)), 2 ** 31) : 0;
  return { input: whole(input), cached: whole(cached), output: whole(output) };
}
