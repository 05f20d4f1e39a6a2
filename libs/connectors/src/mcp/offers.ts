import type { ToolOffer } from '#lib/account';
import { excerpt, unstorable, type JsonObject } from '#lib/json';
import { digest } from '#lib/log';
import { toolProblem } from '#lib/tools';
import { redactWithin, type Redact } from '../redaction.js';
import type { McpDefinition } from './connection.js';

const MOST_TOOLS = 200;
const MOST_CHARACTERS = 1_000_000;
const LONGEST_NAME = 64;

export interface Offers {
  /** By the name that models call it. */
  usable: Map<string, { offer: ToolOffer; definition: McpDefinition }>;
  /** Why each of the others is left out. */
  problems: string[];
}

/** MCP allows longer names than providers do, and more characters. A digest keeps two such names apart. */
function nameFor(server: string, own: string): string {
  const full = `${server}_${own}`;
  const plain = full.replace(/[^\w-]/g, '_');
  if (plain === full && full.length <= LONGEST_NAME) return full;
  return `${plain.slice(0, LONGEST_NAME - 7)}_${digest(own).slice(0, 6)}`;
}

/** A server's tools as models get them. What it says of their safety is not read. */
export function offersFrom(server: string, definitions: McpDefinition[], redact: Redact): Offers {
  const offers: Offers = { usable: new Map(), problems: [] };
  let characters = 0;
  for (const definition of definitions) {
    const name = nameFor(server, redact(definition.name));
    const tooDeep = unstorable(definition.inputSchema, 4);
    characters += tooDeep ? 0 : JSON.stringify(definition).length;
    if (offers.usable.size + offers.problems.length >= MOST_TOOLS || characters > MOST_CHARACTERS) {
      offers.problems.push(`${name} and all after it: a server has at most ${MOST_TOOLS} tools, in 1 MB`);
      break;
    }
    const parameters = tooDeep ? {} : redactWithin(definition.inputSchema as JsonObject, redact);
    const offer = { name, description: excerpt(redact(definition.description || name), 4000), parameters };
    const problem = tooDeep ? `its schema ${tooDeep}` : toolProblem(offer);
    if (problem) offers.problems.push(`${name}: ${problem}`);
    else if (!offers.usable.has(name)) offers.usable.set(name, { offer, definition });
  }
  return offers;
}
