import type { Session } from './connection.js';
import { table, tell, wantsJson, type Cell } from './output.js';

const ROWS_ON_A_TERMINAL = 200;
const LARGEST_PAGE = 1000;

/** A person at a terminal is shown the beginning of a long list. A pipe, a file and `--json` get all of it. */
export function isCut({ command }: Session): boolean {
  return process.stdout.isTTY && !wantsJson(command);
}

/** The page size with which `showList` needs the fewest requests. One row more than it shows tells it that there are more. */
export function pageFor(session: Session): { limit: number } {
  return { limit: isCut(session) ? ROWS_ON_A_TERMINAL + 1 : LARGEST_PAGE };
}

export async function collect<Item>(pages: AsyncIterable<Item>, most = Infinity): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of pages) if (items.push(item) >= most) break;
  return items;
}

/**
 * Prints a list: as a table whose headings are the keys of `columns`, or as `{items}` with `--json`. One whose last rows
 * matter most is shown `whole`.
 */
export async function showList<Item>(
  session: Session,
  pages: AsyncIterable<Item>,
  whenEmpty: string,
  columns: Record<string, (item: Item) => Cell>,
  { whole = false } = {},
): Promise<void> {
  const most = isCut(session) && !whole ? ROWS_ON_A_TERMINAL : Infinity;
  const items = await collect(pages, most + 1);
  const goesOn = items.splice(most).length > 0;
  const rows = (): Cell[][] => items.map((item) => Object.values(columns).map((cell) => cell(item)));
  session.show({ items }, () => table(Object.keys(columns), rows(), whenEmpty));
  if (goesOn) tell(`These are the first ${most}. For all of them, pipe the output, such as to less or grep.`);
}

/** An instant of the API in the local time zone, to the second. */
export function localTime(iso: string | null): string {
  // Swedish is the locale that writes 2027-01-31 14:05:00.
  return iso ? new Date(iso).toLocaleString('sv-SE') : '';
}
