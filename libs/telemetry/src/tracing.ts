import {
  context,
  isSpanContextValid,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  TraceFlags,
  type Attributes,
  type Span,
  type SpanContext,
  type Tracer,
} from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import { BasicTracerProvider, RandomIdGenerator, type SpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { Instant, Seq } from '#lib/rules';
import type { ChainIds, SpanIds } from './trace-ids.js';

/** Something that the log says has happened. `seq` is the event that began it, and `parent` the one that began that. */
export interface PastSpan {
  name: string;
  seq: Seq;
  parent: Seq;
  from: Instant;
  to: Instant;
  attributes: Attributes;
  /** It went to another service. */
  client?: boolean;
  /** What kind of failure it ended in, and words about it that may quote a prompt. */
  error?: string;
  why?: string;
}

export interface RequestSpan {
  ids: SpanIds;
  traceparent: string;
  end(code: string, failed: boolean): void;
}

/** The spans of a chain that was sampled. */
export interface ChainTrace {
  readonly withContent: boolean;
  add(span: PastSpan): void;
  end(ending: Pick<PastSpan, 'to' | 'attributes' | 'error' | 'why'>): void;
}

/** Makes spans with a provider of its own, which is never the global one. */
export class Tracing {
  private readonly provider: BasicTracerProvider;
  private readonly tracer: Tracer;
  /** The IDs of the span that is being started, if they are not to be random. */
  private given: SpanIds | undefined;

  constructor(
    resource: Resource,
    processor: SpanProcessor,
    private readonly withContent: boolean,
  ) {
    const random = new RandomIdGenerator();
    const idGenerator = {
      generateTraceId: () => this.given?.traceId ?? random.generateTraceId(),
      generateSpanId: () => this.given?.spanId ?? random.generateSpanId(),
    };
    this.provider = new BasicTracerProvider({ resource, idGenerator, spanProcessors: [processor] });
    this.tracer = this.provider.getTracer('muster');
  }

  /**
   * Its parent is the caller's span, or else the active span of the application that Muster runs in. A read without
   * either is not traced, or every follower would make a trace for each page of events.
   */
  request(operation: string, changes: boolean, caller: SpanContext | undefined): RequestSpan | undefined {
    const parent = caller ? { ...caller, isRemote: true } : trace.getSpanContext(context.active());
    if (!changes && !(parent && isSpanContextValid(parent))) return undefined;
    const span = this.start(operation, SpanKind.SERVER, parent);
    const ids = span.spanContext();
    return {
      ids,
      traceparent: `00-${ids.traceId}-${ids.spanId}-0${ids.traceFlags & TraceFlags.SAMPLED}`,
      end: (code, failed) =>
        this.finish(span, {
          attributes: { 'muster.operation': operation, 'muster.code': code },
          error: failed ? code : undefined,
        }),
    };
  }

  /**
   * Every node that hosts the chain starts this same span, and so comes to the same sampling decision. Only the one
   * that sees the chain end sends it.
   */
  chain(name: string, ids: ChainIds, seq: Seq, from: Instant, common: Attributes): ChainTrace | undefined {
    // The logged parent is the request's span, for which the sampler has already been asked.
    if (ids.parent && !(ids.parent.traceFlags & TraceFlags.SAMPLED)) return undefined;
    const parent = ids.parent && { ...ids.parent, isRemote: true };
    const chain = this.start(name, SpanKind.INTERNAL, parent, ids.of(seq), from);
    if (!chain.isRecording()) return undefined;
    chain.setAttributes(common);
    return {
      withContent: this.withContent,
      add: (past) => {
        const above = { ...ids.of(past.parent), traceFlags: TraceFlags.SAMPLED };
        const kind = past.client ? SpanKind.CLIENT : SpanKind.INTERNAL;
        this.finish(this.start(past.name, kind, above, ids.of(past.seq), past.from).setAttributes(common), past);
      },
      end: (ending) => this.finish(chain, ending),
    };
  }

  close(): Promise<void> {
    return this.provider.shutdown();
  }

  private start(name: string, kind: SpanKind, parent: SpanContext | undefined, ids?: SpanIds, at?: Instant): Span {
    this.given = ids;
    const options = { kind, startTime: at === undefined ? undefined : millisToHrTime(at) };
    return this.tracer.startSpan(name, options, parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT);
  }

  private finish(span: Span, { attributes = {}, error, why, to }: Partial<PastSpan>): void {
    span.setAttributes(attributes);
    if (error) {
      span.setAttribute('error.type', error);
      span.setStatus({ code: SpanStatusCode.ERROR, message: this.withContent ? why : undefined });
    }
    span.end(to === undefined ? undefined : millisToHrTime(to));
  }
}
