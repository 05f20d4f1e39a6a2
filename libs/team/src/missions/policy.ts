import type { Policy } from '../policy.js';
import { LEAD } from './vocabulary.js';

/** The sections of the shared mental model are keys of the team state. */
export const SMM = 'smm/';

export function missionPolicy(): Policy {
  return {
    lead: LEAD,
    busy: new Set(),
    board: {
      offers: new Map(),
      noOffer:
        'No task is ready for you. None can be claimed until every read-back is verified and the tasks that it comes after are too. If you owe an ACK, call ack_send. Otherwise end your turn: you are woken when there is a task.',
      noChange:
        'In a mission the lead changes the tasks, and a check completes them. A contributor calls task_submit and the lead mission_replan. A person can cancel or reassign an open task, or tell the lead with: muster mission say.',
    },
    reservedKeys: {
      prefix: SMM,
      instead:
        'Only the lead changes the shared mental model, with mission_replan. A member raises a flag with flag_raise, and a person tells the lead with: muster mission say.',
    },
  };
}
