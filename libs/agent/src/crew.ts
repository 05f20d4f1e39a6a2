import type { TeamHost } from '#lib/projections';
import { RUNTIME, type Seq } from '#lib/rules';
import type { Worker } from '#lib/runtime';
import { fold, isOffer, type Member, type TeamEvent } from '#lib/team';
import { Agent } from './agent.js';
import { Errands, type RunErrand } from './errands.js';
import { Job, type Workplace } from './job.js';
import { LiveTokens } from './live-tokens.js';
import type { SeatActor } from './machines.js';
import { think } from './thinking.js';
import { useTool } from './using-tools.js';

export type CrewOptions = Pick<Workplace, 'resolveModel' | 'toolbox' | 'terms' | 'lookups' | 'refine'> & {
  errands: Record<string, RunErrand>;
};

/** How many calls a team starts before the node's other teams and requests get a chance. */
const AT_ONCE = 2;

/** The live agents of one team. It turns committed events into events for their actors. */
export class Crew implements Worker<TeamEvent> {
  readonly tokens: LiveTokens;
  private readonly place: Workplace;
  private readonly errands: Errands;
  /** By folded name. An agent's actor starts with its first call. */
  private readonly agents = new Map<string, Agent>();
  /** The latest call of each turn that has an actor. */
  private readonly running = new Map<Seq, { agent: Agent; seat: SeatActor; job: Job }>();
  private readonly inFlight = new Set<Job>();
  /** The calls that it has not begun. */
  private readonly due: TeamEvent<'call.started'>[] = [];
  private givingWay = false;
  /** A hand-over and a rebuild may both pause it, and one that gives up must not undo the other's pause. */
  private pauses = 0;
  /** Who waits for the calls in flight to end. */
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly host: TeamHost,
    options: CrewOptions,
  ) {
    this.tokens = new LiveTokens(() => host.nudge());
    this.place = { ...options, host, tokens: this.tokens };
    this.errands = new Errands(host, options.errands);
  }

  get busy(): boolean {
    return this.inFlight.size > 0 || this.givingWay || this.errands.busy;
  }

  committed(events: TeamEvent[]): void {
    for (const event of events) {
      switch (event.type) {
        case 'call.started':
          this.due.push(event);
          break;
        case 'turn.ended':
          this.agents.get(fold(event.data.agent))?.desk.turnEnded(event);
          this.dismiss(event.data.turn);
          break;
        case 'call.abandoned':
        case 'turn.held':
        case 'approval.requested':
          this.dismiss(event.data.turn);
          break;
        case 'errand.started':
        case 'errand.abandoned':
        case 'calls.lost':
        case 'team.deleted':
          this.errands.review();
          break;
        default:
      }
    }
    this.startSome();
  }

  pause(): Promise<void> {
    this.pauses++;
    this.errands.pause();
    return this.inFlight.size > 0 ? new Promise((resolve) => this.waiting.push(resolve)) : Promise.resolve();
  }

  resume(): void {
    this.pauses = Math.max(0, this.pauses - 1);
    if (this.pauses > 0) return;
    this.errands.resume();
    this.startSome();
  }

  /** Tells the log which started calls this host never made, so that the next one need not assume the worst. */
  leave(): void {
    // A call whose start is still on its way to disk must not be made after all.
    void this.pause();
    const made = new Set([...this.running.values()].map(({ job }) => job.call));
    const turns = [...this.host.state.turns.values()].filter(
      ({ call }) => call && !isOffer(call) && !call.unmade && !made.has(call),
    );
    if (turns.length > 0)
      this.host.report({ type: 'calls.returned', actor: RUNTIME, data: { turns: turns.map(({ id }) => id) } });
  }

  abort(): void {
    this.due.length = 0;
    this.errands.pause();
    for (const job of this.inFlight) job.cancel();
    for (const job of this.inFlight) this.finish(job);
  }

  private startSome(): void {
    if (this.pauses > 0 || this.givingWay) return;
    for (const event of this.due.splice(0, AT_ONCE)) this.start(event);
    if (this.due.length === 0) return;
    this.givingWay = true;
    setImmediate(() => {
      this.givingWay = false;
      this.startSome();
    });
  }

  private start(event: TeamEvent<'call.started'>): void {
    // The team's state is ahead of this event, and may already have given up on the call.
    const turn = this.host.state.turns.get(event.data.turn);
    if (turn?.call?.id !== event.seq || isOffer(turn.call)) return;
    const agent = this.agentOf(turn.member);
    const job = new Job(this.place, agent.desk, turn, turn.call);
    const seat = this.running.get(turn.id)?.seat ?? agent.takeSeat();
    this.running.set(turn.id, { agent, seat, job });
    seat.send({ type: job.call.kind, job });
  }

  private dismiss(turn: Seq): void {
    const running = this.running.get(turn);
    if (!running) return;
    this.running.delete(turn);
    if (this.inFlight.has(running.job)) running.job.cancel();
    this.finish(running.job);
    running.agent.leave(running.seat);
  }

  private agentOf(member: Member): Agent {
    const known = this.agents.get(member.key);
    if (known?.desk.member === member) return known;
    const agent = new Agent(this.host, member, (job) => void this.perform(job));
    this.agents.set(member.key, agent);
    return agent;
  }

  private async perform(job: Job): Promise<void> {
    this.inFlight.add(job);
    const input = await (job.call.kind === 'tool' ? useTool : think)(job);
    if (input) this.host.report(input);
    this.finish(job);
  }

  private finish(job: Job): void {
    this.inFlight.delete(job);
    if (this.inFlight.size === 0) for (const resolve of this.waiting.splice(0)) resolve();
  }
}
