import type { StreamRef } from '#lib/log';
import { known, type Seq } from '#lib/rules';
import type { Runtime } from '#lib/runtime';
import type { Team, TeamEvent } from '#lib/team';
import type { Metrics } from './metrics.js';
import { OpenChain, readTeamEvents, type Surroundings } from './open-chain.js';
import type { Tracing } from './tracing.js';

/** A chain that began on another host is a list of the events that wait while its start is read. */
type Chains = Map<Seq, OpenChain | TeamEvent[]>;

/** Hands each team's committed events to their chains. Nothing that goes wrong here reaches the team. */
export class TeamWatcher {
  /** By the host's own reference, so that what is kept for a team goes when its host does. */
  private readonly teams = new WeakMap<StreamRef, Chains>();
  private readonly waiting = new Set<Promise<unknown>>();
  private readonly around: Surroundings;

  constructor(
    private readonly runtime: Runtime,
    metrics: Metrics,
    tracing: Tracing | undefined,
  ) {
    const { store, logger } = runtime.facilities;
    this.around = { store, logger, metrics, tracing, later: (work) => this.later(work) };
    runtime.subscribe((stream, events) => {
      try {
        if (stream.kind === 'team') this.hear(stream, events as TeamEvent[]);
      } catch (error) {
        this.missed(error);
      }
    });
  }

  async settled(): Promise<void> {
    while (this.waiting.size > 0) await Promise.all(this.waiting);
  }

  private hear(stream: StreamRef, events: TeamEvent[]): void {
    let chains = this.teams.get(stream);
    if (!chains) this.teams.set(stream, (chains = new Map() as Chains));
    for (const event of events) {
      if (event.chain === null) continue;
      if (event.type === 'chain.started') {
        chains.set(event.seq, new OpenChain(this.around, stream, this.nameOf(stream), event));
        continue;
      }
      const chain = chains.get(event.chain) ?? this.resume(stream, chains, event.chain);
      if (Array.isArray(chain)) chain.push(event);
      else chain.hear(event);
    }
    // What follows from an ending, such as a routine's result, is in its chain and its commit.
    for (const { type, chain } of events) if (type === 'chain.ended') chains.delete(chain ?? 0);
  }

  private resume(stream: StreamRef, chains: Chains, id: Seq): TeamEvent[] {
    const backlog: TeamEvent[] = [];
    const name = this.nameOf(stream);
    chains.set(id, backlog);
    const catchUp = async (): Promise<void> => {
      try {
        const [started] = await readTeamEvents<'chain.started'>(this.around.store, stream, [id]);
        const chain = new OpenChain(this.around, stream, name, known(started, 'chain'));
        if (chains.has(id)) chains.set(id, chain);
        for (const event of backlog) chain.hear(event);
      } catch (error) {
        chains.delete(id);
        throw error;
      }
    };
    this.later(catchUp());
    return backlog;
  }

  private nameOf(stream: StreamRef): string | undefined {
    return this.runtime.loaded<Team, unknown, unknown>(stream)?.state.settings.name;
  }

  private later(work: Promise<unknown>): void {
    const done: Promise<unknown> = work
      .catch((error: unknown) => this.missed(error))
      .finally(() => this.waiting.delete(done));
    this.waiting.add(done);
  }

  private missed(error: unknown): void {
    this.around.logger.warn({ err: error }, 'Some events are missing from the metrics and traces.');
  }
}
