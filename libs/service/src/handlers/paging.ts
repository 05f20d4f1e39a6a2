import { DEFAULT_PAGE } from '#lib/api';
import { parseJson, type Json } from '#lib/json';
import type { TeamHost } from '#lib/projections';
import { Refusal, type Seq } from '#lib/rules';
import type { Range } from '#lib/runtime';
import type { TeamEvent, TeamEvents } from '#lib/team';

const PAGE_CHARACTERS = 2 * 1024 * 1024;
const EVENTS_PER_READ = 50;

interface Paged<Item> {
  items: Item[];
  next: string | null;
}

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
): Promise<Paged<Item>> {
  return pageOf(await fetch(limit + 1), limit, cursor, view);
}

function pageOf<Row, Item>(
  rows: Row[],
  limit = DEFAULT_PAGE,
  cursor: (row: Row) => string | number,
  view: (row: Row) => Item,
): Paged<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(view), next: last === undefined ? null : String(cursor(last)) };
}

/** A page of a list that is short enough to be at hand whole, in the order of a name that no two rows share. */
export function pageByName<Row, Item>(
  request: { limit?: number; after?: string },
  rows: Iterable<Row>,
  nameOf: (row: Row) => string,
  view: (row: Row) => Item,
): Paged<Item> {
  const [after] = positionAfter(request.after, ['']);
  const rest = [...rows].filter((row) => nameOf(row) > after).sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  return pageOf(rest, request.limit, (row) => opaque([nameOf(row)]), view);
}

/** A page of things that a team holds in the order of their IDs. Only those on the page are viewed. */
export function pageById<Row extends { id: Seq }, Item>(
  request: { limit?: number; after?: string },
  rows: Iterable<Row>,
  view: (row: Row) => Item,
): Paged<Item> {
  const after = numberAfter(request.after) ?? 0;
  return pageOf(
    [...rows].filter(({ id }) => id > after),
    request.limit,
    ({ id }) => id,
    view,
  );
}

/** For `eventPage`: the positions that follow the cursor or, `backwards`, those that come before it, latest first. */
export function fromCursor(
  { after }: { after?: string },
  backwards: boolean | undefined,
  find: (range: Range) => Promise<Seq[]>,
): (limit: number) => Promise<Seq[]> {
  const from = numberAfter(after);
  return async (limit) =>
    backwards ? (await find({ before: from, limit, latest: true })).reverse() : find({ after: from, limit });
}

/** A page of the events at the positions that `find` gives. It ends early where they are large, and reads no further. */
export async function eventPage<Type extends keyof TeamEvents, Item>(
  { limit = DEFAULT_PAGE }: { limit?: number },
  host: TeamHost,
  find: (limit: number) => Promise<Seq[]>,
  view: (event: TeamEvent<Type>) => Item,
): Promise<Paged<Item>> {
  const seqs = await find(limit + 1);
  const items: Item[] = [];
  let size = 0;
  while (items.length < Math.min(limit, seqs.length) && size < PAGE_CHARACTERS) {
    const wanted = seqs.slice(items.length, Math.min(limit, items.length + EVENTS_PER_READ));
    for (const event of await host.journal.at(wanted)) {
      if (size >= PAGE_CHARACTERS) break;
      const item = view(event as TeamEvent<Type>);
      items.push(item);
      size += JSON.stringify(item).length;
    }
  }
  return { items, next: items.length < seqs.length ? String(seqs[items.length - 1]) : null };
}
