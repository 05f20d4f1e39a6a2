import type { Evolvers, Seq } from '#lib/rules';
import type { Team } from '../team.js';

/** One reason why the team needs a person. */
export interface Mark {
  reason: 'mentioned' | 'bounded' | 'budget' | 'routine' | 'mission' | 'screen';
  text: string;
  thread?: string;
  message?: Seq;
}

export interface AttentionInputs {
  'attention.dismissed': Record<string, never>;
}

export interface AttentionEvents extends AttentionInputs {
  'attention.requested': Mark;
  /** Without a thread, it is the mark of the budget. */
  'attention.cleared': { thread?: string };
}

/** Only the latest marks are kept, so that a team that nobody watches does not grow. */
const KEPT = 100;

/** A thread has one mark, its latest. No thread has an empty name. */
export function markKey(thread: string | undefined): string {
  return thread ?? '';
}

export const evolveAttention: Evolvers<Team, AttentionEvents> = {
  'attention.dismissed'(team) {
    team.needsYou.clear();
  },
  'attention.requested'({ needsYou }, mark) {
    needsYou.delete(markKey(mark.thread));
    needsYou.set(markKey(mark.thread), mark);
    if (needsYou.size <= KEPT) return;
    const [oldest = '', next = ''] = needsYou.keys();
    needsYou.delete(oldest === markKey(undefined) ? next : oldest);
  },
  'attention.cleared'(team, { thread }) {
    team.needsYou.delete(markKey(thread));
  },
};
