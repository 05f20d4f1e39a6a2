import { createActor } from 'xstate';
import type { TeamHost } from '#lib/projections';
import { RUNTIME, type Seq } from '#lib/rules';
import type { Worker } from '#lib/runtime';
import { fold, type Member, type TeamEvent } from '#lib/team';
import { Desk } from './desk.js';
import { Job, type Workplace } from './job.js';
import { LiveTokens } from './live-tokens.js';
import { agentMachine, type AgentActor } from './machines.js';
import { think } from './thinking.js';
import { useTool } from './using-tools.js';

export type CrewOptions = Pick<Workplace, 'resolveModel' | 'toolbox'>;

interface Agent {
  actor: AgentActor;
  desk: Desk;
}

/** The live agents of one team. It turns committed events into events for their actors. */
export class Crew implements Worker<TeamEvent> {
  readonly tokens: LiveTokens;
  private readonly place: Workplace;
  /** By folded name. An agent's actor starts with its first call. */
  private readonly agents = new Map<string, Agent>();
  /** The latest call of each turn that has an actor. */
  private readonly running = new Map<Seq, { agent: Agent; job: Job }>();
  private readonly inFlight = new Set<Job>();
  private drained: (() => void) | undefined;

  constructor(
    private readonly host: TeamHost,
    options: CrewOptions,
  ) {
    this.tokens = new LiveTokens(() => host.nudge());
    this.place = { ...options, host, tokens: this.tokens };
  }

  get busy(): boolean {
    return this.inFlight.size > 0;
  }

  committed(events: TeamEvent[]): void {
    for (const event of events) {
      switch (event.type) {
        case 'call.started':
          this.start(event);
          break;
        case 'turn.ended':
          this.agents.get(fold(event.data.agent))?.desk.turnEnded(event);
          this.leave(event.data.turn);
          break;
        case 'call.abandoned':
        case 'turn.held':
        case 'approval.requested':
          this.leave(event.data.turn);
          break;
        default:
      }
    }
  }

  async drain(): Promise<void> {
    const done = new Promise<void>((resolve) => (this.drained = resolve));
    if (this.busy) await done;
    this.handBack();
  }

  abort(): void {
    for (const job of this.inFlight) job.cancel();
    for (const { actor } of this.agents.values()) actor.stop();
    this.inFlight.clear();
    this.drained?.();
  }

  private start({ seq, data }: TeamEvent<'call.started'>): void {
    // The team's state is ahead of this event, and may already have given up on the call.
    const turn = this.host.state.turns.get(data.turn);
    if (turn?.call?.id !== seq || turn.call.kind === 'remote') return;
    if (this.drained) return this.handBack();
    const agent = this.agentOf(turn.member);
    const job = new Job(this.place, agent.desk, turn, turn.call);
    this.running.set(turn.id, { agent, job });
    agent.actor.send({ type: 'call.started', job });
  }

  private leave(turn: Seq): void {
    const running = this.running.get(turn);
    if (!running) return;
    this.running.delete(turn);
    if (this.inFlight.has(running.job)) running.job.cancel();
    this.finish(running.job);
    running.agent.actor.send({ type: 'turn.left', turn });
  }

  private agentOf(member: Member): Agent {
    const known = this.agents.get(member.key);
    if (known?.desk.member === member) return known;
    known?.actor.stop();
    const actor = createActor(agentMachine, { input: { perform: (job) => void this.perform(job) } }).start();
    const agent = { actor, desk: new Desk(this.host, member) };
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
    if (this.inFlight.delete(job) && !this.busy) this.drained?.();
  }

  /** Tells the log which started calls this host will never make, so that the next one need not assume the worst. */
  private handBack(): void {
    const made = new Set([...this.running.values()].map(({ job }) => job.call));
    const open = [...this.host.state.turns.values()].filter(({ call }) => call && !call.unmade && !made.has(call));
    if (open.length > 0)
      this.host.report({ type: 'calls.returned', actor: RUNTIME, data: { turns: open.map(({ id }) => id) } });
  }
}
