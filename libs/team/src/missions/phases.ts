import { setup, transition } from 'xstate';
import type { Phase } from './vocabulary.js';

/** All that the statechart's guards know of a mission. */
export interface Facts {
  isRerun: boolean;
  isTriaged: boolean;
  isCode: boolean;
  unreadParts: number;
  openWork: number;
  activeMembers: number;
}

export type Signal =
  | 'opened'
  | 'triaged'
  | 'approved'
  | 'recorded'
  | 'returned'
  | 'replanned'
  | 'read_back'
  | 'finished'
  | 'reopened'
  | 'passed'
  | 'integrated'
  | 'debriefed'
  | 'dissolved'
  | 'halted'
  | 'delivered'
  | 'revised';

const halted = 'delivery';

const phases = setup({
  types: { context: {} as Facts, events: {} as { type: Signal } },
  guards: {
    isRerun: ({ context }) => context.isRerun,
    isTriaged: ({ context }) => context.isTriaged,
    isCode: ({ context }) => context.isCode,
    allHaveReadBack: ({ context }) => context.unreadParts === 0,
    nothingIsOpen: ({ context }) => context.openWork === 0,
    nobodyIsActive: ({ context }) => context.activeMembers === 0,
  },
}).createMachine({
  id: 'mission',
  initial: 'context',
  context: { isRerun: false, isTriaged: false, isCode: false, unreadParts: 0, openWork: 0, activeMembers: 0 },
  states: {
    context: {
      on: {
        opened: [{ guard: 'isRerun', target: 'revision' }, { guard: 'isTriaged', target: 'plan' }, 'triage'],
        halted,
      },
    },
    triage: { on: { triaged: { guard: 'isTriaged', target: 'plan' }, halted } },
    plan: { on: { approved: [{ guard: 'isCode', target: 'baseline' }, 'kickoff'], halted } },
    baseline: { on: { recorded: 'kickoff', returned: 'plan', halted } },
    revision: { on: { replanned: 'kickoff', halted } },
    kickoff: { on: { read_back: { guard: 'allHaveReadBack', target: 'work' }, halted } },
    work: { on: { finished: { guard: 'nothingIsOpen', target: 'gate' }, halted } },
    gate: { on: { passed: { guard: 'nothingIsOpen', target: 'integration' }, reopened: 'work', halted } },
    integration: { on: { integrated: { guard: 'nothingIsOpen', target: 'debrief' }, reopened: 'work', halted } },
    debrief: { on: { debriefed: 'shutdown', halted } },
    shutdown: { on: { dissolved: { guard: 'nobodyIsActive', target: 'delivery' } } },
    delivery: { on: { delivered: 'ended' } },
    ended: { on: { revised: 'context' } },
  },
});

/** The phase that the signal leads to, or the same one if the statechart does not take it now. */
export function nextPhase(phase: Phase, facts: Facts, signal: Signal): Phase {
  const [next] = transition(phases, phases.resolveState({ value: phase, context: facts }), { type: signal });
  return next.value;
}
