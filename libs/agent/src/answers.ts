import { excerpt, isJsonObject, mismatch, parseJson, type JsonObject } from '#lib/json';
import { toolPrice, type Model, type ModelAnswer, type ModelPart, type Terms } from '#lib/models';
import {
  BUILT_IN_TOOLS,
  chatRead,
  CUT_OFF,
  TEAM_TOOLS,
  type AnswerPart,
  type OutsideTraits,
  type Usage,
} from '#lib/team';
import { traitsOf, type OutsideTool, type SearchTool, type Tool } from '#lib/tools';
import type { Front } from './prompts/front.js';
import { searchTraits } from './searching.js';

/** The built-in tools that read what the rules do not hold. */
const READING = new Map<string, OutsideTraits>(
  [chatRead, ...[...TEAM_TOOLS.values()].filter((tool) => tool.looksUp)].map(({ name, toolset }) => [
    name,
    { toolset, timeout: 60_000, repeatable: true },
  ]),
);
const MOST_TOOL_CALLS = 128;
const NO_ARGUMENTS = ['', 'null'];
const BUILT_IN_PARAMETERS = new Map(BUILT_IN_TOOLS.map(({ name, parameters }) => [name, parameters]));

/** Readies an answer for the log: parses each call's arguments, and stamps it with what the rules cannot know. */
export function stampParts(
  { parts, cutOff }: Pick<ModelAnswer, 'parts' | 'cutOff'>,
  front: Front,
  terms?: Terms,
  model?: Model,
): AnswerPart[] {
  let calls = 0;
  return parts.map((part) => {
    if (part.type !== 'tool') return part;
    const stamped = stampCall(part, front, terms, model);
    if (cutOff) return { ...stamped, problem: CUT_OFF };
    return ++calls > MOST_TOOL_CALLS
      ? { ...stamped, problem: `An answer makes at most ${MOST_TOOL_CALLS} tool calls.` }
      : stamped;
  });
}

function pricedTraits(tool: Tool, terms: Terms | undefined, model: Model | undefined): OutsideTraits {
  if (!terms) return traitsOf(tool);
  const price = toolPrice(terms.prices, tool.name);
  const search = (tool as SearchTool).searches && model?.search ? searchTraits(model, terms) : undefined;
  return price || search ? { ...traitsOf(tool), price, search, prepaid: terms.prepaid || undefined } : traitsOf(tool);
}

function stampCall(
  part: Extract<ModelPart, { type: 'tool' }>,
  front: Front,
  terms: Terms | undefined,
  model: Model | undefined,
): Extract<AnswerPart, { type: 'tool' }> {
  const { id, name, provider } = part;
  const parsed = parseJson(NO_ARGUMENTS.includes(part.arguments.trim()) ? '{}' : part.arguments);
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
  const outside = READING.get(name) ?? (tool && pricedTraits(tool as Tool, terms, model));
  const builtIn = BUILT_IN_PARAMETERS.get(name);
  const args = builtIn ? asMeant(builtIn, parsed.value) : parsed.value;
  const problem = tool && (mismatch(tool.parameters, args) ?? (tool as OutsideTool).problem?.(args));
  return {
    type: 'tool',
    id,
    name,
    arguments: args,
    provider,
    outside,
    problem: problem && `Bad arguments: ${problem.replace(/\.$/, '')}.`,
  };
}

/**
 * Many models write null or "" for an argument that they mean to leave out, and put quotes around a number, a flag or
 * a list. They tend to do it again when told, so a call of a built-in tool that can mean only one thing is taken so.
 */
function asMeant(parameters: JsonObject, given: JsonObject): JsonObject {
  if (!mismatch(parameters, given)) return given;
  const { properties, required } = parameters as { properties: Record<string, JsonObject>; required: string[] };
  const meant = Object.entries(given).flatMap(([key, value]) => {
    const schema = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (!schema || !mismatch(schema, value)) return [[key, value]];
    if ((value === null || value === '') && !required.includes(key)) return [];
    const unquoted = typeof value === 'string' ? parseJson(value) : undefined;
    return [[key, unquoted && 'value' in unquoted && !mismatch(schema, unquoted.value) ? unquoted.value : value]];
  });
  return Object.fromEntries(meant) as JsonObject;
}

/**
 * Spares a person a gate whose call is bound to fail. Only an answer's first gated call is looked into, since a later
 * one may count on what that does. A check that fails says nothing: the call itself will tell.
 */
export function lookAhead(parts: AnswerPart[], front: Front, account: string): Promise<void> | undefined {
  const call = parts.find((part) => part.type === 'tool' && part.outside?.gated);
  if (call?.type !== 'tool' || call.problem) return undefined;
  return (front.outside.get(call.name) as OutsideTool).obstacle?.(call.arguments, account).then(
    (obstacle) => void (call.problem = obstacle),
    () => undefined,
  );
}

/** Whatever a provider reports, the ledger gets whole numbers that are not negative. */
export function wholeUsage({ input, cached, output }: Usage): Usage {
  const whole = (tokens: number): number =>
    Number.isFinite(tokens) ? Math.min(Math.max(0, Math.round(tokens)), 2 ** 31) : 0;
  return { input: whole(input), cached: whole(cached), output: whole(output) };
}
