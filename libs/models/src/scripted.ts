import { isJsonObject, type Json, type JsonObject } from '#lib/json';
import { fold } from '#lib/team';
import { ModelError, type Message, type Model, type ModelPart, type ModelRequest, type Prompting } from './model.js';

export const SCRIPTED = 'scripted';

/** A rule of a team file's `script`, which was checked when the team was applied. */
interface Rule {
  agent: string;
  from?: string;
  reason?: string;
  contains?: string;
  steps?: { calls: { tool: string; arguments?: JsonObject }[] }[];
  say?: string;
}

const PLACEHOLDER = /\{\{(text|from|message|result)\}\}/g;
/** An @ that could begin a mention, unlike the one in an e-mail address. */
const MENTION_SIGN = /(?<![A-Za-z\d])[@＠]+/g;
/** What one answer's placeholders may stand for together. */
const MOST_QUOTED = 4_000_000;

/** Answers by the first rule that fits one of the turn's wakes, and is silent where none does. */
export function scriptedModel(script: JsonObject[]): Model {
  return {
    id: SCRIPTED,
    scripted: true,
    contextWindow: 200_000,
    maxOutput: 4096,
    answer(request) {
      const parts = partsFor(script as unknown as Rule[], request);
      for (const part of parts) if (part.type === 'text') request.onText(part.text);
      return Promise.resolve({ parts, usage: { input: 0, cached: 0, output: 0 }, cost: 0 });
    },
  };
}

/** What the placeholders stand for: the wake, and what the turn's last tool call gave. */
type Facts = Prompting & { result: string; quoted: number };

function lastResult(messages: readonly Message[]): string {
  const last = messages.findLast((message) => message.role === 'tool')?.content.at(-1);
  const output = last?.type === 'tool-result' ? last.output : undefined;
  return output?.type === 'text' || output?.type === 'error-text' ? output.value : '';
}

function partsFor(rules: Rule[], { situation, messages }: ModelRequest): ModelPart[] {
  const { agent, purpose, step, wakes } = situation;
  if (purpose === 'summary') return [{ type: 'text', text: `${agent} answers from a script, which needs no memory.` }];
  const member = fold(agent);
  for (const rule of rules) {
    const wake = fold(rule.agent) === member && wakes.find((candidate) => fits(rule, candidate));
    if (!wake) continue;
    const facts = { ...wake, result: step > 0 ? lastResult(messages) : '', quoted: 0 };
    const calls = rule.steps?.filter(({ calls }) => calls.length > 0)[step]?.calls;
    if (!calls) return rule.say ? [{ type: 'text', text: fillText(rule.say, facts) }] : [];
    return calls.map((call, at) => ({
      type: 'tool',
      id: `script_${wake.message ?? 0}_${step}_${at}`,
      name: call.tool,
      arguments: JSON.stringify(fill(call.arguments ?? {}, facts)),
    }));
  }
  return [];
}

function fits({ from, reason, contains }: Rule, wake: Prompting): boolean {
  return (
    (from === undefined || fold(from) === fold(wake.from)) &&
    (reason === undefined || reason === wake.reason) &&
    (contains === undefined || fold(wake.text).includes(fold(contains)))
  );
}

function fill(value: Json, wake: Facts): Json {
  if (value === '{{message}}') return wake.message ?? null;
  if (typeof value === 'string') return fillText(value, wake);
  if (Array.isArray(value)) return value.map((item) => fill(item, wake));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, wake)]));
}

function fillText(template: string, facts: Facts): string {
  const { text, from, message, result } = facts;
  return template.replace(PLACEHOLDER, (_, field) => {
    if (field === 'from' || field === 'message') return field === 'from' ? from : String(message ?? '');
    const quote = field === 'text' ? text : result;
    if ((facts.quoted += quote.length) > MOST_QUOTED)
      throw new ModelError('fatal', `The script quotes more than ${MOST_QUOTED} characters in one answer.`);
    // Quoting a message must not wake whomever it mentioned.
    return quote.replace(MENTION_SIGN, '');
  });
}
