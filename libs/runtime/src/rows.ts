import type { ReadTable, Row, StreamRef } from '#lib/log';
import type { LogEvent, Seq } from '#lib/rules';

export const LOG_INDEX: ReadTable = { name: 'log_index', key: ['name', 'last_seq'], set: ['seqs'] };

/** Copies what an event says into a read model. It decides nothing, and sees nothing but the event. */
export type Projection<Event = LogEvent> = (event: Event, rows: Rows) => void;

/** The read models of one kind of stream. */
export interface ReadModels<Event = LogEvent> {
  /** Raised whenever a projection changes, which rebuilds them all. */
  version: number;
  tables: ReadTable[];
  projections: Projection<Event>[];
  /** Whether a read that is not routed to the stream's host depends on this event, so that it cannot wait. */
  isUrgent(event: Event): boolean;
}

/** Postgres stores no NUL and no lone surrogate, so users' text goes into a key as JSON. */
export function nameOf(...parts: (string | number | null)[]): string {
  return JSON.stringify(parts);
}

/** The rows that a run of one stream's events give, merged by key. */
export class Rows {
  private readonly tables = new Map<ReadTable, Map<string, Row>>();
  private readonly indexed = new Map<string, Seq[]>();

  constructor(readonly stream: StreamRef) {}

  put(table: ReadTable, row: Row): void {
    let rows = this.tables.get(table);
    if (!rows) this.tables.set(table, (rows = new Map<string, Row>()));
    const key = table.key.map((column) => row[column]).join('\n');
    const earlier = rows.get(key);
    row.stream = this.stream.id;
    if (!earlier) return void rows.set(key, row);
    for (const column of table.set ?? []) earlier[column] = row[column] ?? earlier[column] ?? null;
    for (const column of table.add ?? []) earlier[column] = Number(earlier[column]) + Number(row[column]);
  }

  /** Makes an event findable under a name. */
  index(name: string, seq: Seq): void {
    const seqs = this.indexed.get(name);
    if (seqs) seqs.push(seq);
    else this.indexed.set(name, [seq]);
  }

  finish(): Map<ReadTable, Row[]> {
    const stream = this.stream.id;
    const index = [...this.indexed].map(([name, seqs]) => ({
      stream,
      name,
      last_seq: Math.max(...seqs),
      seqs: seqs.join(),
    }));
    const tables = new Map([...this.tables].map(([table, rows]) => [table, [...rows.values()]]));
    return index.length > 0 ? tables.set(LOG_INDEX, index) : tables;
  }
}
