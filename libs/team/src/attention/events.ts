import { excerpt } from '#lib/json';
import type { Evolvers, Seq } from '#lib/rules';
import type { Team } from '../team.js';

export const MARK_REASONS = ['mentioned', 'bounded', 'budget', 'routine', 'mission', 'screen'] as const;

/** One reason why the team needs a person. */
export interface Mark {
  reason: (typeof MARK_REASONS)[number];
  text: string;
  thread?: string;
  message?: Seq;
  /** Whose screen it is about. */
  agent?: string;
}

/** For a message that names `@user`. */
export function mentionMark(author: string, text: string, thread: string, message: Seq): Mark {
  return { reason: 'mentioned', text: `${author}: ${excerpt(text, 200)}`, thread, message };
}

export interface AttentionInputs {
  /** Without a thread, all marks go. */
  'attention.dismissed': { thread?: string };
}

export interface AttentionEvents extends AttentionInputs {
  'attention.requested': Mark;
  /** Without a thread, it is the mark of the budget. */
  'attention.cleared': { thread?: string };
}

/** Only the latest marks are kept, so that a team that nobody watches does not grow. */
const KEPT = 1000;

/** A thread has one mark, its latest. No thread has an empty name. */
export function markKey(thread: string | undefined): string {
  return thread ?? '';
}

export const evolveAttention: Evolvers<Team, AttentionEvents> = {
  'attention.dismissed'(team, { thread }) {
    if (thread === undefined) team.needsYou.clear();
    else team.needsYou.delete(thread);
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
