import type { JsonObject } from '#lib/json';
import type { Computer } from '#lib/screens';
import type { Choose } from './desk.js';

/** A bot's way to its computer. */
export interface Seat {
  /** Whether the bot may start its desktop itself. */
  mayStart(): boolean;
  running(): Computer | undefined;
  /** Starts what `choose` asks for, given what runs, and acts on it. Fails while a person holds the screen. */
  use<T>(
    signal: AbortSignal,
    choose: Choose,
    action: (computer: Computer, signal: AbortSignal) => Promise<T>,
  ): Promise<T>;
}

/** In milliseconds, with room for a start on a busy machine. */
export const TOOL_TIME = 5 * 60_000;

/** Names the arguments that the action needs and was not given. */
export function lacking(needs: Record<string, string[]>, args: JsonObject): string | undefined {
  const action = args.action as string;
  const missing = needs[action]?.filter((name) => (args[name] ?? null) === null) ?? [];
  return missing.length > 0 ? `"${action}" needs ${missing.join(' and ')}` : undefined;
}

export function choice(values: readonly string[], description?: string): JsonObject {
  return { type: 'string', enum: [...values], ...(description && { description }) };
}

/** A choice that may be left out, for which some models write null. */
export function optionalChoice(values: object, description: string): JsonObject {
  return { type: 'string', enum: [...Object.keys(values), null], description };
}
