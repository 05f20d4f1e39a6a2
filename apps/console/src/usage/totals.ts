import type { UsageLine } from '#lib/client';

export const tokensOf = (line: UsageLine): number => line.input_tokens + line.cached_tokens + line.output_tokens;

export function totalOf(lines: UsageLine[]): Record<'cost' | 'tokens' | 'calls' | 'unpriced', number> {
  const sum = (part: (line: UsageLine) => number): number => lines.reduce((total, line) => total + part(line), 0);
  return {
    cost: sum(({ cost }) => cost),
    tokens: sum(tokensOf),
    calls: sum(({ calls }) => calls),
    unpriced: sum(({ unpriced_calls }) => unpriced_calls),
  };
}
