import { randomInt } from 'node:crypto';
import { excerpt, isJsonObject, parseJson } from '#lib/json';
import { ModelError, type Message, type Model, type ModelAnswer, type ToolDefinition } from './model.js';
import { assistantPart } from './prompt.js';

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

type Ask = (messages: Message[], tools?: ToolDefinition[]) => Promise<ModelAnswer>;
type Finding = Omit<Check, 'name'>;

const SYSTEM = 'This is a test of the connection. Do exactly as you are asked, and be brief.';

/** Like `team_state_write`, it has an argument that takes any value, which is what a strict endpoint refuses. */
const LOCKER: ToolDefinition = {
  name: 'open_locker',
  description: 'Opens a locker and returns the code that is inside.',
  parameters: {
    type: 'object',
    properties: { locker: { type: 'integer' }, note: { description: 'Any JSON value.' } },
    required: ['locker'],
  },
};

/** Twelve tokens in the usual tokenizers: short common words, a full stop and nothing else. */
const FILLER = ' The old man and the dog went down to the sea.';
const FILLER_TOKENS = 12;
/** The share of the window that is tried. It leaves room for a tokenizer that counts a little more. */
const TRIED = 0.85;

const user = (text: string): Message => ({ role: 'user', content: [{ type: 'text', text }] });
const newCode = (): string => String(randomInt(100_000, 1_000_000));
const textIn = ({ parts }: ModelAnswer): string =>
  parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
const quote = (answer: ModelAnswer): string => JSON.stringify(excerpt(textIn(answer), 100));

async function answers(ask: Ask): Promise<Finding> {
  const answer = await ask([user('Say hello.')]);
  return textIn(answer).trim()
    ? { ok: true, detail: `It answered ${quote(answer)}.` }
    : { ok: false, detail: 'Its answer had no text.' };
}

async function callsTools(ask: Ask): Promise<Finding> {
  const question = user('Open locker 7 with the tool, then tell me the code that is inside.');
  const first = await ask([question], [LOCKER]);
  const call = first.parts.find((part) => part.type === 'tool');
  if (!call) {
    const advice = "Agents need tools: choose a model that calls them, or switch on the server's tool parser.";
    return { ok: false, detail: `It called no tool, and wrote ${quote(first)}. ${advice}` };
  }
  const parsed = parseJson(call.arguments);
  const input = 'value' in parsed && isJsonObject(parsed.value) ? parsed.value : {};
  if (call.name !== LOCKER.name || input.locker !== 7)
    return { ok: false, detail: `Its call was wrong: ${excerpt(`${call.name} ${call.arguments}`, 200)}` };

  const code = newCode();
  const said = first.parts.filter((part) => part === call || part.type === 'reasoning');
  const content = said.map((part) => assistantPart(part.type === 'tool' ? { ...part, arguments: input } : part));
  const output = { type: 'text', value: `The code is ${code}.` } as const;
  const result = { type: 'tool-result', toolCallId: call.id, toolName: call.name, output } as const;
  const second = await ask([question, { role: 'assistant', content }, { role: 'tool', content: [result] }], [LOCKER]);
  return textIn(second).includes(code)
    ? { ok: true, detail: 'It called a tool and used the result.' }
    : { ok: false, detail: `It called the tool but did not use the result, and wrote ${quote(second)}.` };
}

/** Servers that cut a prompt drop its beginning, its middle or its end, so there is a code in each. */
async function holdsWindow(ask: Ask, { contextWindow, maxOutput }: Model): Promise<Finding> {
  const tokens = Math.floor((contextWindow - maxOutput) * TRIED);
  const codes = [newCode(), newCode(), newCode()];
  const half = FILLER.repeat(Math.floor(tokens / FILLER_TOKENS / 2));
  const text = codes.map((code) => `\nRemember the code ${code}.\n`).join(half);
  const answer = await ask([user(`${text}Write out the three codes.`)]);
  const found = codes.filter((code) => textIn(answer).includes(code)).length;
  if (found === codes.length) return { ok: true, detail: `It saw all of a prompt of about ${tokens} tokens.` };
  const detail =
    `It recalled ${found} of 3 codes in a prompt of about ${tokens} tokens, so the server may be cutting prompts short. ` +
    `Raise its context (Ollama: OLLAMA_CONTEXT_LENGTH) to ${contextWindow}, or lower the provider's context_window.`;
  return { ok: false, detail };
}

/** Tries a model with real calls. `window` adds one that nearly fills the context window. */
export async function checkModel(
  model: Model,
  { stream, window, signal }: { stream: string; window: boolean; signal: AbortSignal },
): Promise<Check[]> {
  if (model.scripted) return [{ name: 'answer', ok: true, detail: 'It answers from a script, so no call was made.' }];
  const situation = { stream, agent: 'check', thread: 'check', purpose: 'turn' as const, step: 0, wakes: [] };
  const ask: Ask = (messages, tools = []) =>
    model.answer({ system: SYSTEM, tools, messages, situation, signal, onText() {} });
  const run = async (name: string, probe: (ask: Ask, model: Model) => Promise<Finding>): Promise<Check> => {
    try {
      return { name, ...(await probe(ask, model)) };
    } catch (error) {
      if (!(error instanceof ModelError) && !signal.aborted) throw error;
      return { name, ok: false, detail: (error as Error).message };
    }
  };
  const first = await run('answer', answers);
  if (!first.ok) return [first];
  return [first, await run('tools', callsTools), ...(window ? [await run('context_window', holdsWindow)] : [])];
}
