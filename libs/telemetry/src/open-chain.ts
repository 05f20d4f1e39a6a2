import type { Logger } from 'pino';
import { readEventsAt, type Store, type StreamRef } from '#lib/log';
import { known, type Seq } from '#lib/rules';
import type { TeamEvent, TeamEvents } from '#lib/team';
import type { Metrics } from './metrics.js';
import { chatSpan, gateSpan, modelOf, outcomeOf, toolSpan, turnSpan, type CallEnding } from './spans.js';
import { ChainIds, logFields } from './trace-ids.js';
import type { ChainTrace, Tracing } from './tracing.js';

export interface Surroundings {
  store: Store;
  logger: Logger;
  metrics: Metrics;
  tracing: Tracing | undefined;
  /** Keeps track of work that waits for the store, so that a shutdown can wait for it. */
  later(work: Promise<unknown>): void;
}

/**
 * Turns the committed events of one chain into metrics, spans and log lines. Each is made when something ends, from
 * that event and the one that began it. What began before this node had the team is read from the log.
 */
export class OpenChain {
  private readonly begun = new Map<Seq, TeamEvent>();
  private readonly trace: ChainTrace | undefined;
  private readonly ids: ChainIds;
  private previous: TeamEvent | undefined;

  constructor(
    private readonly around: Surroundings,
    private readonly stream: StreamRef,
    private readonly team: string | undefined,
    private readonly started: TeamEvent<'chain.started'>,
  ) {
    const { seq, time } = started;
    this.ids = new ChainIds(stream, started);
    this.trace = around.tracing?.chain(`chain ${team ?? ''}`.trim(), this.ids, seq, time, {
      'muster.account': stream.account,
      'muster.team': team,
      'muster.chain': seq,
    });
  }

  hear(event: TeamEvent): void {
    const { metrics } = this.around;
    const { previous } = this;
    this.previous = event;
    switch (event.type) {
      case 'mention.recorded':
        metrics.mentions.add(1, event.data.outcome);
        if (event.data.depth !== undefined) this.begun.set(event.seq, event);
        break;
      case 'wake.queued':
      case 'call.started':
      case 'approval.requested':
        this.begun.set(event.seq, event);
        break;
      case 'turn.started':
        this.begun.set(event.seq, event);
        for (const wake of event.data.wakes) this.served(wake, event);
        break;
      case 'turn.held':
        if (event.data.reason === 'budget' && !event.data.borrowing) metrics.budgetHolds.add(1);
        break;
      case 'turn.ended':
        return this.recall<'turn.started'>(event.data.turn, (started) => this.turnEnded(started, event));
      case 'model.answered':
      case 'call.failed':
      case 'call.abandoned':
      case 'tool.returned':
        return this.recall<'call.started'>(event.data.call, (started) => this.callEnded(started, event));
      case 'usage.assumed': {
        const model = metrics.modelLabel(event.data.model ?? 'default', false);
        if (event.data.cost) metrics.cost.add(event.data.cost / 1e6, model);
        return metrics.tokens.add(event.data.tokens, 'assumed', model);
      }
      case 'tool.charged':
        // Accounts name their own tools, so a label for each would grow without bound.
        return metrics.cost.add(event.data.cost / 1e6, 'tools');
      case 'tool.finished':
        metrics.tools.add(1, event.data.status);
        // An outside tool has just got its span from the end of its call.
        if (previous?.type === 'tool.returned' || previous?.type === 'call.abandoned') break;
        return this.trace?.add(toolSpan(event, event, this.trace.withContent));
      case 'approval.decided':
        return this.recall<'approval.requested'>(event.data.approval, (gate) => this.trace?.add(gateSpan(gate, event)));
      case 'chain.ended':
        return this.ended(event);
      default:
    }
  }

  /** A cooldown is meant to hold a wake back, so it does not count as delay. */
  private served(wake: Seq, turn: TeamEvent<'turn.started'>): void {
    this.recall<'mention.recorded' | 'wake.queued'>(wake, ({ time, data }) => {
      const due = 'outcome' in data && data.outcome === 'deferred' ? (data.until ?? time) : time;
      this.around.metrics.wakeDelay.record(Math.max(0, turn.time - due) / 1000);
    });
  }

  private turnEnded(started: TeamEvent<'turn.started'>, ended: TeamEvent<'turn.ended'>): void {
    const { metrics, logger } = this.around;
    const { trace } = this;
    const { agent, outcome, reason } = ended.data;
    metrics.turns.add(1, outcome);
    metrics.turnTime.record((ended.time - started.time) / 1000);
    if (outcome === 'failed') logger.warn({ ...this.where(started.seq), agent, reason }, 'A turn failed.');
    if (!trace?.withContent) return trace?.add(turnSpan(started, ended));
    this.around.later(this.messagesFor(started).then((heard) => trace.add(turnSpan(started, ended, heard))));
  }

  private callEnded(started: TeamEvent<'call.started'>, ending: CallEnding): void {
    const { metrics, logger } = this.around;
    const { trace } = this;
    const outcome = outcomeOf(ending);
    // Nothing left the node.
    if (outcome === 'unmade' || outcome === 'under_reserved') return;
    if (started.data.kind === 'tool') return trace?.add(toolSpan(started, ending, trace.withContent));
    if (started.data.kind === 'remote') return;

    trace?.add(chatSpan(started, ending, trace.withContent));
    const model = metrics.modelLabel(modelOf(started, ending), ending.type === 'model.answered');
    metrics.modelCalls.add(1, outcome, model);
    if (ending.type === 'call.failed' && outcome === 'retryable') {
      logger.warn({ ...this.where(started.seq), model, reason: ending.data.message }, 'A model call failed.');
    }
    if (ending.type !== 'model.answered') return;
    const { usage, cost, scripted } = ending.data;
    metrics.modelTime.record((ending.time - started.time) / 1000, model);
    if (scripted) return;
    metrics.tokens.add(usage.input, 'input', model);
    metrics.tokens.add(usage.cached, 'cached', model);
    metrics.tokens.add(usage.output, 'output', model);
    if (cost === undefined) metrics.unpriced.add(1, model);
    else metrics.cost.add(cost / 1e6, model);
  }

  private ended({ time, data: { status, reason, usage } }: TeamEvent<'chain.ended'>): void {
    const { metrics, logger } = this.around;
    const { seq, time: from, data } = this.started;
    metrics.chains.add(1, status);
    metrics.chainTime.record((time - from) / 1000);
    if (logger.isLevelEnabled('debug')) logger.debug({ ...this.where(seq), status }, 'A chain ended.');
    this.trace?.end({
      to: time,
      error: status === 'failed' ? status : undefined,
      why: reason,
      attributes: {
        'gen_ai.conversation.id': data.thread,
        'muster.seq': seq,
        'muster.outcome': status,
        'muster.turns': usage.turns,
        'muster.cost_usd': usage.cost / 1e6,
      },
    });
  }

  private where(seq: Seq): object {
    return { ...logFields(this.ids.of(seq)), account: this.stream.account, team: this.team, chain: this.started.seq };
  }

  /** The messages that woke the turn. */
  private async messagesFor({ data }: TeamEvent<'turn.started'>): Promise<TeamEvent<'message.posted'>[]> {
    const wakes = await this.read<'mention.recorded' | 'wake.queued'>(data.wakes);
    return this.read(
      wakes.flatMap((wake) => (wake.type === 'wake.queued' ? (wake.data.messages ?? []) : wake.data.message)),
    );
  }

  /** Takes a callback, because a promise for each of a turn's look-ups would cost more than all the rest. */
  private recall<Type extends keyof TeamEvents>(seq: Seq, use: (event: TeamEvent<Type>) => void): void {
    const event = this.begun.get(seq);
    if (!event) return this.around.later(this.read<Type>([seq]).then((events) => events.forEach(use)));
    this.begun.delete(seq);
    use(event as TeamEvent<Type>);
  }

  private read<Type extends keyof TeamEvents>(seqs: Seq[]): Promise<TeamEvent<Type>[]> {
    return readTeamEvents(this.around.store, this.stream, seqs);
  }
}

export async function readTeamEvents<Type extends keyof TeamEvents>(
  store: Store,
  stream: StreamRef,
  seqs: Seq[],
): Promise<TeamEvent<Type>[]> {
  const events = seqs.length > 0 ? await readEventsAt(store, stream.id, seqs) : undefined;
  return seqs.map((seq) => known(events?.get(seq), `event ${seq}`) as TeamEvent<Type>);
}
