/** The most that a model's tokens cost, in millionths of a dollar each, and how many of a call's can be output. */
export interface Rate {
  input: number;
  output: number;
  max_output: number;
}

/** Keeps 100 tokens at 1.1, which come to 110.00000000000001, from being rounded up. */
const FLOAT_NOISE = 1e-7;

/** The most that a call can cost if its request and its longest answer have this many tokens together. */
export function worstCost(rate: Rate | undefined, tokens: number): number {
  if (!rate) return 0;
  const output = Math.min(tokens, rate.max_output);
  return Math.max(0, Math.ceil(output * rate.output + (tokens - output) * rate.input - FLOAT_NOISE));
}

/** How many of these tokens the money is sure to cover. None, if it would not pay for the longest answer. */
export function tokensWithin(rate: Rate | undefined, tokens: number, money: number): number {
  if (!rate || worstCost(rate, tokens) <= Math.max(0, money)) return tokens;
  const forInput = money - worstCost(rate, rate.max_output);
  return forInput <= 0 ? 0 : rate.max_output + Math.floor(forInput / rate.input);
}

export function isSameRate(a: Rate | undefined, b: Rate | undefined): boolean {
  return a?.input === b?.input && a?.output === b?.output && a?.max_output === b?.max_output;
}

/** Millionths of a dollar, for people. */
export function inDollars(cost: number): string {
  return `$${(cost / 1e6).toFixed(6).replace(/0{1,4}$/, '')}`;
}
