import { setup, spawnChild, type ActorRefFrom } from 'xstate';
import type { Job } from './job.js';

/** Each follows from a committed event: the start of a call of that kind, or a turn that has ended or waits. */
type SeatEvent = { type: Job['call']['kind']; job: Job } | { type: 'left' };
type AgentEvent = SeatEvent | { type: 'seat.needed'; id: string };

interface Performer {
  perform: (job: Job) => void;
}

const types = { context: {} as Performer, input: {} as Performer, events: {} as AgentEvent };
const actions = {
  call: ({ context, event }: { context: Performer; event: AgentEvent }): void => {
    if ('job' in event) context.perform(event.job);
  },
};

/** Runs one turn at a time. It makes the calls that the log says are started, and decides nothing. */
const working = {
  initial: 'free',
  on: { model: '.thinking', tool: '.usingTools', compaction: '.compacting', left: '.free' },
  states: {
    free: {},
    thinking: { entry: 'call' },
    usingTools: { entry: 'call' },
    compacting: { entry: 'call' },
  },
} as const;

const seat = setup({ types, actions }).createMachine({ id: 'seat', context: ({ input }) => input, ...working });

/**
 * One member of a team. It runs a turn itself, and has a child for each further conversation that it works in at once.
 * Children are kept for later turns, since starting an actor costs more than all else that a turn asks of it.
 */
export const agentMachine = setup({ types, actions, actors: { seat } }).createMachine({
  id: 'agent',
  context: ({ input }) => input,
  ...working,
  on: {
    ...working.on,
    'seat.needed': { actions: spawnChild('seat', { id: ({ event }) => event.id, input: ({ context }) => context }) },
  },
});

export type AgentActor = ActorRefFrom<typeof agentMachine>;

/** The agent's own actor, or one of its children. */
export interface SeatActor {
  send(event: SeatEvent): void;
}
