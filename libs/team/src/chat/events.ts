import type { JsonObject } from '#lib/json';
import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf } from '../chains/events.js';
import { clearDeadline, setDeadline, type Deadline } from '../deadlines.js';
import type { Attachment } from '../equipment/workbench.js';
import { findMember, memberOf } from '../roster/members.js';
import type { Member, Metadata, Team } from '../team.js';
import { enqueue, openWake, wakeOf, type Wake } from '../wakes/events.js';

export const OUTCOMES = [
  'unknown',
  'self',
  'reply',
  'no_edge',
  'over_limit',
  'too_deep',
  'queue_full',
  'deferred',
  'woken',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function wakes(outcome: Outcome): boolean {
  return outcome === 'woken' || outcome === 'reply' || outcome === 'deferred';
}

/** A message of an open chain. */
export interface Post {
  id: Seq;
  text: string;
  /** The IDs of the members that it woke. */
  woke: Seq[];
  /** Its mentions that woke nobody. */
  missed: Miss[];
  /** It is what started the chain. */
  opens: boolean;
}

export interface Miss {
  to: string;
  outcome: Outcome;
}

export interface Cooldown {
  from: Member;
  to: Member;
  thread: string;
  until: Instant;
  deferred: Wake[];
  deadline: Deadline | undefined;
}

export interface ChatInputs {
  /** A person or a program has posted. Its text is in the `message.posted` that follows, too. */
  'message.received': {
    text: string;
    thread: string;
    to?: string;
    attachments?: Attachment[];
    metadata?: Metadata;
    output_schema?: JsonObject;
    traceparent?: string;
  };
}

export interface ChatEvents extends ChatInputs {
  /** An agent's message names its `turn`. The others are from `user`, or are a `notice` of the runtime. */
  'message.posted': {
    author: string;
    text: string;
    thread: string;
    attachments?: Attachment[];
    turn?: Seq;
    notice?: true;
    in_reply_to?: Seq;
    scripted?: true;
  };
  /** `depth` is that of the wake; `until` is the end of the cooldown that it starts or waits for. */
  'mention.recorded': {
    message: Seq;
    from: string;
    to: string;
    outcome: Outcome;
    thread: string;
    depth?: number;
    until?: Instant;
    required?: 'response' | 'ack' | 'both';
  };
  /** The deferred wakes are queued, which starts the next cooldown. */
  'cooldown.ended': { from: string; to: string; thread: string; wakes: Seq[]; until: Instant };
}

export function cooldownKey(from: Member, to: Member, thread: string): string {
  return `${from.id} ${to.id} ${thread}`;
}

function startCooldown(team: Team, from: Member, to: Member, thread: string, until: Instant): void {
  const key = cooldownKey(from, to, thread);
  team.cooldowns.delete(key);
  for (const [oldKey, old] of team.cooldowns) {
    if (old.until > team.time || old.deferred.length > 0) break;
    team.cooldowns.delete(oldKey);
  }
  team.cooldowns.set(key, { from, to, thread, until, deferred: [], deadline: undefined });
}

export const evolveChat: Evolvers<Team, ChatEvents> = {
  'message.received': () => undefined,
  'message.posted'(team, { text, turn, notice }, event) {
    if (notice) return;
    const chain = chainOf(team, event);
    chain.last = { id: event.seq, text, woke: [], missed: [], opens: turn === undefined && !chain.last };
    if (turn !== undefined) known(team.turns.get(turn), 'turn').posts.push(chain.last);
  },
  'mention.recorded'(team, { from, to, outcome, thread, depth, until }, event) {
    const chain = chainOf(team, event);
    const post = known(chain.last, 'message');
    if (depth === undefined) {
      post.missed.push({ to, outcome });
      return;
    }
    const [sender, recipient] = [findMember(team, from), memberOf(team, to)];
    const wake = openWake(event.seq, recipient, chain, depth, !sender);
    post.woke.push(recipient.id);
    chain.first ??= recipient;
    if (sender && outcome !== 'reply') known(sender.turns.get(thread), 'turn').asked.add(recipient.id);
    if (sender && outcome === 'deferred') {
      const cooldown = known(team.cooldowns.get(cooldownKey(sender, recipient, thread)), 'cooldown');
      wake.cooldown = cooldown;
      cooldown.deferred.push(wake);
      if (!cooldown.deadline) setDeadline(team, cooldown, { at: cooldown.until, id: event.seq, cooldown });
      return;
    }
    if (sender && until !== undefined) startCooldown(team, sender, recipient, thread, until);
    enqueue(wake);
  },
  'cooldown.ended'(team, { wakes: [first = 0], until }, event) {
    // Its sender may have left the team, so the cooldown is found through a wake and not by name.
    const cooldown = known(wakeOf(chainOf(team, event), first).cooldown, 'cooldown');
    clearDeadline(team, cooldown);
    for (const wake of cooldown.deferred.splice(0)) enqueue(wake);
    startCooldown(team, cooldown.from, cooldown.to, cooldown.thread, until);
  },
};
