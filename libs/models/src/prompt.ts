import type { LanguageModelV3FunctionTool, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { AnswerPart } from '#lib/team';
import type { Dialect } from './dialects.js';
import type { Message, ModelRequest, ToolDefinition } from './model.js';

type AssistantPart = Extract<Message, { role: 'assistant' }>['content'][number];

/** A part of an earlier answer as it goes back to a model. */
export function assistantPart(part: AnswerPart): AssistantPart {
  const providerOptions = part.provider as SharedV3ProviderOptions | undefined;
  if (part.type !== 'tool') return { type: part.type, text: part.text, providerOptions };
  return { type: 'tool-call', toolCallId: part.id, toolName: part.name, input: part.arguments, providerOptions };
}

/** A model may call a tool by any name, and is told that there is none. A provider refuses some names even in history. */
function plainName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';
}

/**
 * The transcript in a form that this provider takes, whichever models wrote it. A message depends only on those before
 * it, so the beginning of a request stays the same bytes as the transcript grows. With `bare`, it leaves out all
 * reasoning and signatures.
 */
export function promptFor(
  { system, messages }: Pick<ModelRequest, 'system' | 'messages'>,
  { ids, signs }: Dialect,
  bare: boolean,
): Message[] {
  const taken = new Set<string>();
  let unanswered: string[] = [];

  function idFor(given: string): string {
    let id = given;
    // Nine letters and digits is the one form that every provider takes, Mistral included.
    for (let n = taken.size; !ids.test(id) || taken.has(id); n++) id = `c${String(n).padStart(8, '0')}`;
    taken.add(id);
    unanswered.push(id);
    return id;
  }

  function said(part: AssistantPart): AssistantPart[] {
    if (part.type === 'reasoning') {
      const isOwn = signs ? part.providerOptions?.[signs] : !part.providerOptions;
      return isOwn && !bare ? [part] : [];
    }
    const kept = bare ? { ...part, providerOptions: undefined } : part;
    if (kept.type !== 'tool-call') return [kept];
    return [{ ...kept, toolCallId: idFor(kept.toolCallId), toolName: plainName(kept.toolName) }];
  }

  const transcript = messages.map((message): Message => {
    if (message.role === 'assistant') {
      unanswered = [];
      return { role: 'assistant', content: message.content.flatMap(said) };
    }
    if (message.role !== 'tool') return message;
    const content = message.content.map((part, at) =>
      part.type === 'tool-result'
        ? { ...part, toolCallId: unanswered[at] ?? part.toolCallId, toolName: plainName(part.toolName) }
        : part,
    );
    return { role: 'tool', content };
  });
  return [{ role: 'system', content: system }, ...transcript];
}

export function toolFor({ name, description, parameters }: ToolDefinition): LanguageModelV3FunctionTool {
  // Providers refuse a schema that does not spell these two out.
  return { type: 'function', name, description, inputSchema: { type: 'object', properties: {}, ...parameters } };
}

/** Replaces each half of a surrogate pair that stands alone in JSON text: Anthropic refuses a request that has one. */
export function wellFormed(json: string): string {
  return json.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (escape) => (escape.length === 2 ? escape : '\\ufffd'));
}
