import { DEFAULT_PAGE } from '#lib/api';
import { parseJson, type Json } from '#lib/json';
import { Refusal } from '#lib/rules';

function badCursor(): Refusal {
  return new Refusal('invalid', 'after must be the "next" of an earlier page.');
}

/** For a list that is ordered by a number, which is then its cursor. */
export function numberAfter(after: string | undefined): number | undefined {
  if (after !== undefined && !/^\d{1,15}$/.test(after)) throw badCursor();
  return after === undefined ? undefined : Number(after);
}

export function opaque(position: Json[]): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url');
}

/** Reads a cursor that `opaque` wrote. `start` is the position before the first item, and gives the types. */
export function positionAfter<T extends (string | number)[]>(after: string | undefined, start: [...T]): T {
  if (after === undefined) return start;
  const parsed = parseJson(Buffer.from(after, 'base64url').toString());
  const position = 'value' in parsed && Array.isArray(parsed.value) ? parsed.value : [];
  const fits = (part: Json | undefined, like: string | number): boolean =>
    typeof like === 'number' ? Number.isSafeInteger(part) : typeof part === 'string' && !part.includes('\0');
  if (position.length !== start.length || !start.every((like, at) => fits(position[at], like))) throw badCursor();
  return position as T;
}

/** Fetches one item more than asked for, to learn whether there is another page. */
export async function page<Row, Item>(
  { limit = DEFAULT_PAGE }: { limit?: number },
  fetch: (limit: number) => Promise<Row[]>,
  cursor: (row: Row) => string | number,
  view: (row: Row) => Item,
): Promise<{ items: Item[]; next: string | null }> {
  const rows = await fetch(limit + 1);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(view), next: last === undefined ? null : String(cursor(last)) };
}
