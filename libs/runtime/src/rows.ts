import type { ReadTable, Row, StreamRef } from '#lib/log';
import type { LogEvent, Seq } from '#lib/rules';

/** A table that makes events findable by a name. A row lists those of one batch, which costs less than a row each. */
export function indexTable(name: string): ReadTable {
  return { name, key: ['name', 'last_seq'], set: ['seqs'] };
}

export const LOG_INDEX = indexTable('log_index');

/** Copies what an event says into a read model. It decides nothing, and sees nothing but the event. */
export type Projection<Event = LogEvent> = (event: Event, rows: Rows) => void;

/** The read models of one kind of stream. */
export interface ReadModels<Event = LogEvent> {
  /** Raised whenever a projection changes, which rebuilds them all. */
  version: number;
  tables: ReadTable[];
  projections: Projection<Event>[];
  /** Whether a read that is not routed to the stream's host depends on this event, so that it cannot wait. */
  isUrgent: (event: Event) => boolean;
}

/** Postgres stores no NUL and no lone surrogate, so users' text goes into a key as JSON. */
export function nameOf(...parts: (string | number | null)[]): string {
  return JSON.stringify(parts);
}

function within<Value>(tables: Map<ReadTable, Map<string, Value>>, table: ReadTable): Map<string, Value> {
  let rows = tables.get(table);
  if (!rows) tables.set(table, (rows = new Map<string, Value>()));
  return rows;
}

/** The rows that a run of one stream's events give, merged by key. */
export class Rows {
  private readonly tables = new Map<ReadTable, Map<string, Row>>();
  private readonly indexes = new Map<ReadTable, Map<string, Seq[]>>();
  private readonly deferred = new Map<string, () => void>();

  cleared: ReadTable | undefined;

  constructor(readonly stream: StreamRef) {}

  put(table: ReadTable, row: Row): void {
    const rows = within(this.tables, table);
    const key = table.key.map((column) => row[column]).join('\n');
    const earlier = rows.get(key);
    row.stream = this.stream.id;
    if (!earlier) return void rows.set(key, row);
    for (const column of table.set ?? []) earlier[column] = row[column] ?? earlier[column] ?? null;
    for (const column of table.add ?? []) earlier[column] = Number(earlier[column]) + Number(row[column]);
  }

  /** For a row that is costly to make and soon replaced: only the batch's last `put` of each name runs, at its end. */
  defer(name: string, put: () => void): void {
    this.deferred.set(name, put);
  }

  /** Forgets all that earlier events put in the table. The batch ends with the event that does this. */
  clear(table: ReadTable): void {
    this.tables.delete(table);
    this.cleared = table;
  }

  /** Makes an event findable under a name. A name's events are given in the log's order. */
  index(name: string, seq: Seq, table = LOG_INDEX): void {
    const names = within(this.indexes, table);
    const seqs = names.get(name);
    if (seqs) seqs.push(seq);
    else names.set(name, [seq]);
  }

  finish(): Map<ReadTable, Row[]> {
    for (const put of this.deferred.values()) put();
    const stream = this.stream.id;
    const tables = new Map([...this.tables].map(([table, rows]) => [table, [...rows.values()]]));
    for (const [table, names] of this.indexes) {
      tables.set(
        table,
        [...names].map(([name, seqs]) => ({ stream, name, last_seq: seqs.at(-1) ?? 0, seqs: seqs.join() })),
      );
    }
    return tables;
  }
}
