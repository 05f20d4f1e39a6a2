import { hash } from 'node:crypto';
import type { StreamRef } from '#lib/log';
import type { EventOf, Seq } from '#lib/rules';
import type { TeamEvents } from '#lib/team';

export interface SpanIds {
  traceId: string;
  spanId: string;
}

const TRACEPARENT = /^00-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})$/;

export function parseTraceparent(header: string | undefined): (SpanIds & { traceFlags: number }) | undefined {
  const [, traceId, spanId, flags] = (header && TRACEPARENT.exec(header)) || [];
  return traceId && spanId && flags ? { traceId, spanId, traceFlags: parseInt(flags, 16) } : undefined;
}

/** The IDs in a chain's trace. They follow from the log alone, so every node finds the same ones at any time. */
export class ChainIds {
  readonly parent: ReturnType<typeof parseTraceparent>;
  private digest: string | undefined;

  constructor(
    private readonly stream: StreamRef,
    private readonly started: EventOf<TeamEvents, 'chain.started'>,
  ) {
    this.parent = parseTraceparent(started.data.traceparent);
  }

  /** Of the span that the event at `seq` began. */
  of(seq: Seq): SpanIds {
    const digest = (this.digest ??= hash('sha256', `${this.stream.id} ${this.started.seq} ${this.started.time}`));
    return {
      traceId: this.parent?.traceId ?? digest.slice(0, 32),
      spanId: digest.slice(32, 40) + (seq % 2 ** 32).toString(16).padStart(8, '0'),
    };
  }
}

/** The fields by which log stores link a line to its trace. */
export function logFields(ids: SpanIds | undefined): { trace_id?: string; span_id?: string } {
  return { trace_id: ids?.traceId, span_id: ids?.spanId };
}
