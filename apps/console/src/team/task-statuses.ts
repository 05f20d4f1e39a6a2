import type { TaskView } from '#lib/client';
import type { Phrase } from '../language/language.js';

/** Each status's name and colour, in the order of the board. */
export const TASK_STATUSES: Record<TaskView['status'], [Phrase, string]> = {
  pending: ['Pending', 'gray'],
  in_progress: ['In progress', 'brand'],
  completed: ['Completed', 'green'],
  failed: ['Failed', 'red'],
  cancelled: ['Cancelled', 'gray'],
};
