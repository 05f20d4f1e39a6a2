import { assign, enqueueActions, setup, type ActorRefFrom } from 'xstate';
import type { Seq } from '#lib/rules';
import type { Job } from './job.js';

/** What the crew tells an agent. Each follows from a committed event. */
export type AgentEvent = { type: 'call.started'; job: Job } | { type: 'turn.left'; turn: Seq };

interface TurnContext {
  job: Job;
  perform: (job: Job) => void;
}

/** One running turn. It makes the calls that the log says are started, and decides nothing. */
export const turnMachine = setup({
  types: { context: {} as TurnContext, input: {} as TurnContext, events: {} as Extract<AgentEvent, { job: Job }> },
  actions: { call: ({ context }) => context.perform(context.job) },
  guards: { kind: ({ context }, kind: Job['call']['kind']) => context.job.call.kind === kind },
}).createMachine({
  id: 'turn',
  context: ({ input }) => input,
  initial: 'starting',
  on: { 'call.started': { target: '.starting', actions: assign({ job: ({ event }) => event.job }) } },
  states: {
    starting: {
      always: [
        { guard: { type: 'kind', params: 'model' }, target: 'thinking' },
        { guard: { type: 'kind', params: 'tool' }, target: 'usingTools' },
        { target: 'compacting' },
      ],
    },
    thinking: { entry: 'call' },
    usingTools: { entry: 'call' },
    compacting: { entry: 'call' },
  },
});

/** One member of a team, with a child for each of its turns that is running. A turn that waits has no child. */
export const agentMachine = setup({
  types: {
    context: {} as Pick<TurnContext, 'perform'>,
    input: {} as Pick<TurnContext, 'perform'>,
    events: {} as AgentEvent,
  },
  actors: { turn: turnMachine },
}).createMachine({
  id: 'agent',
  context: ({ input }) => input,
  on: {
    'call.started': {
      actions: enqueueActions(({ enqueue, event, context, self }) => {
        const id = String(event.job.turn.id);
        if (self.getSnapshot().children[id]) enqueue.sendTo(id, event);
        else enqueue.spawnChild('turn', { id, input: { job: event.job, perform: context.perform } });
      }),
    },
    'turn.left': { actions: enqueueActions(({ enqueue, event }) => enqueue.stopChild(String(event.turn))) },
  },
});

export type AgentActor = ActorRefFrom<typeof agentMachine>;
