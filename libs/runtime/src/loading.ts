import { damaged, loadSnapshot, origin, readVerified, type Head, type Store, type StreamRef } from '#lib/log';
import type { EventOf, Instant, LogEvent, Rules, Seq, StreamState } from '#lib/rules';

export interface Loaded<State> {
  state: State;
  head: Head;
  /** The stream's row, if it has one. */
  row: { name: string | null; due: Instant | null; projected: Seq } | undefined;
  snapshot: { seq: Seq; bytes: number };
}

/** Folds in one stored event. One that does not fit the state counts as damage. */
export function apply<State extends StreamState, Inputs, Events>(
  rules: Rules<State, Inputs, Events>,
  state: State,
  event: LogEvent,
): void {
  try {
    rules.evolve(state, event as EventOf<Events>);
  } catch (error) {
    throw damaged(event.seq, `it cannot be applied (${(error as Error).message})`, error);
  }
}

/** Folds the log onto the latest snapshot. No rule runs, so a changed rule never changes the past. */
export async function load<State extends StreamState, Inputs, Events>(
  store: Store,
  rules: Rules<State, Inputs, Events>,
  stream: StreamRef,
): Promise<Loaded<State>> {
  const [row] = await store.sql<
    NonNullable<Loaded<State>['row']>
  >`SELECT name, due, projected FROM streams WHERE id = ${stream.id}`;
  const snapshot = row && (await loadSnapshot(store, stream.id, rules.snapshotVersion));
  const state = (snapshot?.state as State | undefined) ?? rules.initial();
  let head = snapshot?.head ?? origin(stream.id);
  if (row) {
    for await (const page of readVerified(store, stream.id, head)) {
      for (const event of page.events) apply(rules, state, event);
      head = page.head;
    }
    if (head.seq < row.projected) throw damaged(head.seq + 1, 'it is missing');
  }
  return { state, head, row, snapshot: { seq: snapshot?.head.seq ?? 0, bytes: snapshot?.bytes ?? 0 } };
}
