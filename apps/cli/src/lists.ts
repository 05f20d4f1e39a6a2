import type { Session } from './connection.js';
import { table, type Cell } from './output.js';

export async function collect<Item>(pages: AsyncIterable<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of pages) items.push(item);
  return items;
}

/** Prints all pages of a list: as a table whose headings are the keys of `columns`, or as `{items}` with `--json`. */
export async function showList<Item>(
  { show }: Session,
  pages: AsyncIterable<Item>,
  whenEmpty: string,
  columns: Record<string, (item: Item) => Cell>,
): Promise<void> {
  const items = await collect(pages);
  const rows = (): Cell[][] => items.map((item) => Object.values(columns).map((cell) => cell(item)));
  show({ items }, () => table(Object.keys(columns), rows(), whenEmpty));
}

/** An instant of the API in the local time zone, to the second. */
export function localTime(iso: string | null): string {
  // Swedish is the locale that writes 2027-01-31 14:05:00.
  return iso ? new Date(iso).toLocaleString('sv-SE') : '';
}
