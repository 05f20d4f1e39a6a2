import { mismatch, parseJson, type Json } from '#lib/json';
import type { Turn } from '../turns/events.js';

/** Whether this turn's closing text may be the JSON that the chain's message asked for. */
export function givesOutput({ chain, member }: Turn): boolean {
  return chain.outputSchema !== undefined && chain.first === member;
}

/** Whether nothing else can happen in the chain, so that this turn must give the output now. */
export function isLastChance({ chain }: Turn): boolean {
  return !chain.output && chain.turns.size === 1 && chain.wakes.size + chain.asks.size + chain.holds.size === 0;
}

export function readOutput({ chain }: Turn, text: string): { value: Json } | { problem: string } {
  const parsed = parseJson(text.replace(/^```(?:json)?\n([^]*)\n```$/, '$1'));
  if ('problem' in parsed) return { problem: `it ${parsed.problem}` };
  const problem = chain.outputSchema && mismatch(chain.outputSchema, parsed.value);
  return problem ? { problem } : parsed;
}
