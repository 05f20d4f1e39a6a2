import type { CommitReport } from '#lib/log';
import type { Runtime } from '#lib/runtime';
import { OUTCOMES, type ChainEnding, type TeamEvents, type TurnOutcome } from '#lib/team';
import { Histogram, Tally, type Description } from './instruments.js';

const QUICK = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
const SLOW = [0.01, 0.05, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300, 900, 3600];
const SIZES = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096, 16_384];

const CHAIN_ENDINGS: ChainEnding[] = ['settled', 'failed', 'bounded', 'stopped'];
const TURN_OUTCOMES: TurnOutcome[] = ['answered', 'silent', 'failed', 'stopped', 'bounded'];
const TOOL_STATUSES: TeamEvents['tool.finished']['status'][] = ['ok', 'error', 'unknown', 'denied', 'skipped'];

const MOST_MODELS = 64;
/** Names that have only ever failed may be misspelt, and must leave room for those that work. */
const MOST_MODELS_ON_FAILURE = 16;
const LONGEST_MODEL_NAME = 100;

const counter = (name: string, help: string, ...labels: NonNullable<Description['labels']>): Tally =>
  new Tally({ name, help, labels });
const gauge = (name: string, help: string, unit?: Description['unit']): Tally =>
  new Tally({ name, help, unit }, 'gauge');
const seconds = (name: string, help: string, boundaries: number[], ...labels: [] | [string]): Histogram =>
  new Histogram({ name, help, unit: 's', labels }, boundaries);

/** Every metric of a node. No label is a team, an agent, a tool or an account. */
export class Metrics {
  readonly since = Date.now();

  readonly chains = counter('muster.chains', 'Chains that ended.', 'status').startingWith(CHAIN_ENDINGS);
  readonly chainTime = seconds('muster.chain.duration', 'From a message to the end of its chain.', SLOW);
  readonly turns = counter('muster.turns', 'Turns that ended.', 'outcome').startingWith(TURN_OUTCOMES);
  readonly turnTime = seconds('muster.turn.duration', 'From the start of a turn to its end.', SLOW);
  readonly wakeDelay = seconds('muster.wake.delay', 'From when a wake was due to the start of its turn.', SLOW);
  readonly mentions = counter('muster.mentions', 'Mentions.', 'outcome').startingWith([...OUTCOMES]);
  readonly tools = counter('muster.tool.calls', 'Tool calls that finished.', 'status').startingWith(TOOL_STATUSES);
  readonly budgetHolds = counter('muster.budget.holds', 'Times a turn had to wait for tokens.').startingWith(['']);

  readonly modelCalls = counter('muster.model.calls', 'Model calls that ended.', 'outcome', 'model');
  readonly modelTime = seconds('muster.model.duration', 'From a model call to its whole answer.', SLOW, 'model');
  readonly tokens = counter('muster.tokens', 'Tokens that models read and wrote.', 'type', 'model');
  readonly cost = counter('muster.cost.usd', 'What calls cost, where the model or the tool has a price.', 'model');
  readonly unpriced = counter('muster.unpriced.calls', 'Answers of models that have no price.', 'model');

  readonly requests = counter('muster.requests', 'Requests, on every transport.', 'code', 'operation');
  readonly requestTime = seconds('muster.request.duration', 'From a request to its answer.', QUICK, 'operation');
  readonly commits = counter('muster.commits', 'Commits to the log.', 'outcome').startingWith(['durable', 'failed']);
  readonly commitTime = seconds('muster.commit.duration', 'How long the store took for a commit.', QUICK);
  readonly commitSize = new Histogram({ name: 'muster.commit.events', help: 'Events in one commit.' }, SIZES);

  readonly openGates = gauge('muster.gates.open', 'Approvals that wait for a person, in the shards of this node.');
  readonly oldestGate = gauge('muster.gates.oldest', 'How long the oldest of them has waited.', 's');
  readonly projectionLag = gauge('muster.projection.lag', 'Committed events that the read models lack.');
  readonly shards = gauge('muster.shards.held', 'Shards that this node holds.');
  readonly streams = gauge('muster.streams.loaded', 'Streams in memory.');
  readonly memory = gauge('muster.memory', 'Resident memory of the process.', 'By');
  readonly busy = new Tally({ name: 'muster.event_loop.busy', help: 'Time the event loop worked.', unit: 's' });

  private readonly models = new Set<string>();

  get all(): (Tally | Histogram)[] {
    return Object.values(this).filter((field) => field instanceof Tally || field instanceof Histogram);
  }

  /** Users choose model names, so only the first ones get series of their own. */
  modelLabel(model: string, answered: boolean): string {
    const name = model.slice(0, LONGEST_MODEL_NAME);
    if (this.models.has(name)) return name;
    if (this.models.size >= (answered ? MOST_MODELS : MOST_MODELS_ON_FAILURE)) return 'other';
    this.models.add(name);
    return name;
  }

  committed({ duration, events, failed }: CommitReport): void {
    this.commits.add(1, failed ? 'failed' : 'durable');
    this.commitTime.record(duration / 1000);
    if (events > 0) this.commitSize.record(events);
  }

  /** Brings the gauges up to date. If the store is down, those that come from it are left out and the rest go on. */
  async observe(runtime: Runtime): Promise<void> {
    const { store, ownership, projector, clock } = runtime.facilities;
    this.projectionLag.set(projector.lag);
    this.shards.set(runtime.shardsHeld);
    this.streams.set(runtime.loadedStreams);
    this.memory.set(process.memoryUsage.rss());
    this.busy.set(performance.eventLoopUtilization().active / 1000);
    try {
      const shards = await store.sql<{ shard: number; gates: number; oldest: number }>`
        SELECT s.shard, count(*) AS gates, min(g.opened_at) AS oldest
        FROM approval_gates g JOIN streams s ON s.id = g.stream WHERE g.verdict IS NULL GROUP BY s.shard`;
      const held = shards.filter(({ shard }) => ownership.holds(shard));
      this.openGates.set(held.reduce((sum, { gates }) => sum + gates, 0));
      this.oldestGate.set(Math.max(0, ...held.map(({ oldest }) => clock.now() - oldest)) / 1000);
    } catch {
      this.openGates.series.clear();
      this.oldestGate.series.clear();
    }
  }
}
