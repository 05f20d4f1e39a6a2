import { closest } from 'fastest-levenshtein';

const SHOWN = 30;

/** Names for an error message, cut off where a team has hundreds. */
export function listed(names: Iterable<string>): string {
  const all = [...names];
  if (all.length === 0) return 'none';
  return all.slice(0, SHOWN).join(', ') + (all.length > SHOWN ? ` and ${all.length - SHOWN} more` : '');
}

export function nearest(word: string, known: readonly string[]): string | undefined {
  return known.length === 0 ? undefined : closest(word.slice(0, 100).toLowerCase(), known);
}
