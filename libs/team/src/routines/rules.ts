import type { Capability } from '../capability.js';
import { isMember } from '../roster/members.js';
import { applyRoutines } from './declared.js';
import { about, type Routine, type RoutineInputs } from './events.js';
import { clearMark, finish, fire, runNow } from './firing.js';
import { createRoutine, nextOnResume, requireChangeable, updateRoutine } from './routines.js';

export const routines: Capability<RoutineInputs> = {
  inputs: {
    'routine_create.requested': (d, request) => createRoutine(d, request),
    'routine_update.requested': updateRoutine,
    'routine_pause.requested'(d, name) {
      const routine = requireChangeable(d.state, name);
      if (!routine.paused) d.emit('routine.paused', about(routine));
    },
    'routine_resume.requested'(d, name) {
      const routine = requireChangeable(d.state, name);
      if (!routine.paused) return;
      d.emit('routine.resumed', { ...about(routine), next: nextOnResume(routine, d.now) });
      clearMark(d, routine);
    },
    'routine_run.requested': (d, name) => runNow(d, requireChangeable(d.state, name)),
    'routine_delete.requested'(d, name) {
      const routine = requireChangeable(d.state, name);
      d.emit('routine.deleted', about(routine));
      if (routine.paused) clearMark(d, routine);
    },
  },
  timers: { routine: (d, timer) => fire(d, timer as Routine) },
  reactions: {
    'team.applied': (d, { data }) => applyRoutines(d, data),
    'chain.ended'(d, { chain, data }) {
      const run = d.state.routines.runs.get(chain ?? 0);
      if (run) finish(d, run, data);
    },
    'member.removed'(d) {
      for (const routine of [...d.state.routines.all.values()])
        if (!isMember(d.state, routine.member)) d.emit('routine.deleted', about(routine));
    },
    // Or the fork would do all that the original does a second time, for good.
    'team.forked'(d) {
      for (const routine of d.state.routines.all.values())
        if (!routine.paused) d.emit('routine.paused', { ...about(routine), reason: 'The team is a fork.' });
    },
  },
};
