import type { ModelPart } from './model.js';

const OPENED = /^\s*<think>([^]*?)(?:<\/think>\s*|$)/;
/** Some chat templates put the opening tag into the prompt, so the answer has only the closing one. */
const CLOSED_ONLY = /^(?![^]*<think>)([^]*?)\n<\/think>\n\s*/;

/**
 * A server with no reasoning parser leaves a model's thinking at the start of its text, where it would be posted and
 * its mentions would wake. It becomes reasoning that belongs to no provider, and so is logged but never sent back.
 */
export function withThinkingApart(parts: ModelPart[]): ModelPart[] {
  const [first, ...rest] = parts;
  if (first?.type !== 'text') return parts;
  const [whole, thinking = ''] = OPENED.exec(first.text) ?? CLOSED_ONLY.exec(first.text) ?? [];
  if (whole === undefined) return parts;
  return [
    { type: 'reasoning', text: thinking.trim(), provider: { inline: {} } },
    { ...first, text: first.text.slice(whole.length) },
    ...rest,
  ];
}
