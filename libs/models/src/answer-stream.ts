import type { LanguageModelV3StreamPart as StreamPart, LanguageModelV3Usage } from '@ai-sdk/provider';
import type { JsonObject } from '#lib/json';
import { ModelError, type ModelPart } from './model.js';

export interface Heard {
  parts: ModelPart[];
  usage: LanguageModelV3Usage;
  cutOff: boolean;
}

type Prose = Extract<ModelPart, { text: string }>;
type ProseEvent = Extract<StreamPart, { type: `${Prose['type']}-${string}` }>;

/** Far above what any output limit allows. It stops an endpoint that ignores the limit before the log has to hold it. */
export const MOST_CHARACTERS = 1_000_000;
const MOST_PARTS = 2000;

/** Collects one answer. A stream that ends before the model says that it has finished is a failure, not a short answer. */
export async function hear(stream: AsyncIterable<StreamPart>): Promise<Heard> {
  const parts: ModelPart[] = [];
  const open = new Map<string, Prose>();
  let characters = 0;
  let finish: Extract<StreamPart, { type: 'finish' }> | undefined;

  function add(event: ProseEvent): void {
    const type = event.type.startsWith('text') ? 'text' : 'reasoning';
    const key = type + event.id;
    let part = open.get(key);
    if (!part) {
      parts.push((part = { type, text: '' }));
      open.set(key, part);
    }
    if ('delta' in event) part.text += event.delta;
    // A signature comes with any of a block's events, and the latest one is whole.
    if (event.providerMetadata) part.provider = event.providerMetadata as JsonObject;
    if (event.type.endsWith('-end')) open.delete(key);
  }

  for await (const event of stream) {
    if (event.type === 'error') throw event.error;
    if ('delta' in event) characters += event.delta.length;
    if (characters > MOST_CHARACTERS || parts.length > MOST_PARTS)
      throw new ModelError('fatal', 'sent an answer far longer than its output limit.', { spent: true });
    if (event.type === 'finish') finish = event;
    else if (event.type === 'tool-call') {
      const provider = event.providerMetadata as JsonObject | undefined;
      parts.push({ type: 'tool', id: event.toolCallId, name: event.toolName, arguments: event.input, provider });
    } else if (/^(text|reasoning)-/.test(event.type)) add(event as ProseEvent);
  }

  const { unified, raw } = finish?.finishReason ?? {};
  if (unified === 'content-filter')
    throw new ModelError('fatal', `declined to answer (${raw ?? 'refusal'}).`, { spent: true });
  if (!finish || unified === 'error' || (unified === 'other' && raw === undefined))
    throw new ModelError('retryable', `ended its answer unfinished${raw ? ` (${raw})` : ''}.`, { spent: true });
  return { parts, usage: finish.usage, cutOff: unified === 'length' };
}
