import type { RebuiltPrompt } from '#lib/api';
import { count, oneLine, paint, safe } from '../output.js';
import { wrapped } from '../wrapping.js';

/** What the parts of a request's messages and of an answer may hold. */
interface Part {
  type: string;
  text?: string;
  name?: string;
  toolName?: string;
  input?: unknown;
  arguments?: unknown;
  output?: { value?: unknown };
}

function partText({ type, text, name, toolName = name, input, arguments: given = input, output }: Part): string {
  if (type === 'text') return text ?? '';
  if (type === 'reasoning') return `(reasoning) ${text}`;
  return output ? `← ${toolName}: ${String(output.value)}` : `→ ${toolName} ${JSON.stringify(given)}`;
}

/** The text is set in from the titles, so that no line of it can pass for one. */
function block(title: string, text: string): string {
  return `${paint('cyan', `── ${title}`)}\n   ${wrapped(safe(text).trimEnd(), 3)}`;
}

export function promptText(prompt: RebuiltPrompt): string {
  const { seq, agent, model, purpose, system, digest, matches } = prompt;
  const messages = prompt.messages as { role: string; content: Part[] }[];
  const tools = (prompt.tools as { name: string }[]).map(({ name }) => name);
  const what = purpose === 'summary' ? ' to summarise its transcript' : '';
  return [
    `${paint('bold', `What ${oneLine(agent)} sent to the model${what}`)} (${oneLine(model)}, answered in event ${seq})`,
    block('system', system),
    ...(tools.length > 0 ? [block(`${count(tools.length, 'tool')} (--json has their schemas)`, tools.join(', '))] : []),
    ...messages.map(({ role, content }) => block(role, content.map(partText).join('\n'))),
    block('the answer', (prompt.answer as Part[]).map(partText).join('\n') || '(nothing)'),
    matches
      ? `${paint('green', '✓')} This request has the digest that was logged when it was sent, ${oneLine(digest)}.`
      : `${paint('red', '✗')} This is not exactly what was sent: it does not have the logged digest, ${oneLine(digest)}.`,
  ].join('\n\n');
}
