import { iso } from '#lib/rules';
import { action, aside, because, MUSTER, quote, trouble, type Sentence, type Sentences } from './phrases.js';

const routineOf = ({ agent, name }: { agent: string; name: string }): string =>
  `the routine ${quote(name)} of ${agent}`;

const asked =
  (verb: string) =>
  ({ agent, routine }: { agent: string; routine: string }): Sentence =>
    aside(`asked to ${verb} ${routineOf({ agent, name: routine })}`);

export const routineSentences: Sentences = {
  'routine_create.requested': (data) => aside(`asked to create ${routineOf(data)}`),
  'routine_update.requested': asked('change'),
  'routine_pause.requested': asked('pause'),
  'routine_resume.requested': asked('resume'),
  'routine_run.requested': asked('run'),
  'routine_delete.requested': asked('delete'),
  'routine.saved': (data) =>
    action(
      `${data.created ? 'created' : 'changed'} ${routineOf(data)}: ${data.schedule} (${data.time_zone})${data.paused ? ', paused' : ''}`,
    ),
  'routine.paused': (data) =>
    data.reason
      ? trouble(`paused ${routineOf(data)}${because(data.reason)}`, MUSTER)
      : action(`paused ${routineOf(data)}`),
  'routine.resumed': (data) => action(`resumed ${routineOf(data)}`),
  'routine.deleted': (data) => action(`deleted ${routineOf(data)}`),
  'routine.fired': (data) =>
    action(`ran ${routineOf(data)}${data.due === undefined ? '' : `, due at ${iso(data.due)}`}`),
  'routine.skipped': (data) => trouble(`skipped ${routineOf(data)}${because(data.reason)}`, MUSTER),
  'routine.finished': (data) =>
    (data.reason ? trouble : aside)(
      `recorded the run of ${routineOf(data)} as ${data.status}${because(data.reason)}`,
      MUSTER,
    ),
};
