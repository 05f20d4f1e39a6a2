import { setup, spawnChild, type ActorRefFrom } from 'xstate';
import type { Job } from './job.js';

/** Each follows from a committed event: the start of a call of that kind, or a turn that has ended or waits. */
export type SeatEvent = { type: Job['call']['kind']; job: Job } | { type: 'left' };

interface Performer {
  perform: (job: Job) => void;
}

/**
 * Runs one turn at a time. It makes the calls that the log says are started, and decides nothing. It is kept for the
 * agent's next turn, since starting an actor costs more than all else that a turn asks of it.
 */
export const seatMachine = setup({
  types: { context: {} as Performer, input: {} as Performer, events: {} as SeatEvent },
  actions: { call: ({ context, event }) => 'job' in event && context.perform(event.job) },
}).createMachine({
  id: 'seat',
  context: ({ input }) => input,
  initial: 'free',
  on: { model: '.thinking', tool: '.usingTools', compaction: '.compacting', left: '.free' },
  states: {
    free: {},
    thinking: { entry: 'call' },
    usingTools: { entry: 'call' },
    compacting: { entry: 'call' },
  },
});

/** One member of a team, with a child for each conversation that it works in at once. A turn that waits has none. */
export const agentMachine = setup({
  types: { context: {} as Performer, input: {} as Performer, events: {} as { type: 'seat.needed'; id: string } },
  actors: { seat: seatMachine },
}).createMachine({
  id: 'agent',
  context: ({ input }) => input,
  on: {
    'seat.needed': { actions: spawnChild('seat', { id: ({ event }) => event.id, input: ({ context }) => context }) },
  },
});

export type SeatActor = ActorRefFrom<typeof seatMachine>;
