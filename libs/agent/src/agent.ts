import { createActor } from 'xstate';
import type { TeamHost } from '#lib/projections';
import type { Member } from '#lib/team';
import { Desk } from './desk.js';
import type { Job } from './job.js';
import { agentMachine, type AgentActor, type SeatActor } from './machines.js';

/** A member that is live on this node: its actor, and what it keeps between calls. */
export class Agent {
  readonly desk: Desk;
  private readonly actor: AgentActor;
  private readonly free: SeatActor[];
  private seats = 0;

  constructor(host: TeamHost, member: Member, perform: (job: Job) => void) {
    this.desk = new Desk(host, member);
    this.actor = createActor(agentMachine, { input: { perform } }).start();
    this.free = [this.actor];
  }

  takeSeat(): SeatActor {
    const seat = this.free.pop();
    if (seat) return seat;
    const id = String(++this.seats);
    this.actor.send({ type: 'seat.needed', id });
    return this.actor.getSnapshot().children[id] as SeatActor;
  }

  leave(seat: SeatActor): void {
    seat.send({ type: 'left' });
    this.free.push(seat);
  }
}
