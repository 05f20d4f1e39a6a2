import { known, type Evolvers, type Seq } from '#lib/rules';
import type { Ask } from '../asks/events.js';
import { chainOf, noteStop, type Chain } from '../chains/events.js';
import type { Cooldown, Miss } from '../chat/events.js';
import { clearDeadline } from '../deadlines.js';
import { memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';

/** A reason for a member to take a turn. Its ID is the `mention.recorded` or `wake.queued` that gave it. */
export interface Wake {
  id: Seq;
  member: Member;
  chain: Chain;
  depth: number;
  /** A person gave it, so its turn does not count against the chain's limit. */
  direct: boolean;
  /** The ask that it shows, or whose ACK it is about. */
  ask: Ask | undefined;
  /** Set while it is deferred. */
  cooldown: Cooldown | undefined;
}

export const WAKE_REASONS = [
  ...(['answer', 'failed', 'ack', 'ack_confirmed', 'ack_corrected', 'ack_due', 'verification_due'] as const),
  ...(['ack_missing', 'verification_missing', 'output_due'] as const),
  // The wakes of capabilities, which bring their own `instruction`.
  ...([
    'introduction',
    'compaction',
    'routine',
    'room',
    'delivery',
    'delivery_answer',
    'delivery_failed',
    'peer',
  ] as const),
  ...(['helper', 'helper_answer', 'mission', 'screen'] as const),
];

export type WakeReason = (typeof WAKE_REASONS)[number];

export interface WakeEvents {
  /** A wake that is not a mention. `about` is the message that opened `ask`; `messages` are shown to the agent. */
  'wake.queued': {
    agent: string;
    reason: WakeReason;
    depth: number;
    from?: string;
    ask?: Seq;
    about?: Seq;
    messages?: Seq[];
    missed?: Miss[];
    text?: string;
    /** Told in the runtime's voice, so whatever a person or a model wrote stands in it only as quoted JSON. */
    instruction?: string;
    /** Its turn does not count against the chain's limit. */
    free?: true;
  };
  'wakes.cancelled': { agent: string; wakes: Seq[]; reason: string };
}

export function openWake(id: Seq, member: Member, chain: Chain, depth: number, direct: boolean): Wake {
  const wake = { id, member, chain, depth, direct, ask: undefined, cooldown: undefined };
  chain.wakes.add(wake);
  member.waiting++;
  return wake;
}

export function enqueue(wake: Wake): void {
  const { member } = wake;
  const { thread } = wake.chain;
  wake.cooldown = undefined;
  const queue = member.queue.get(thread);
  if (queue) queue.push(wake);
  else member.queue.set(thread, [wake]);
  if (!member.turns.has(thread)) member.ready.add(thread);
}

/** Takes a wake out of wherever it waits, because it is served or cancelled. */
export function closeWake(team: Team, wake: Wake): void {
  const { member, chain, cooldown } = wake;
  const line = cooldown?.deferred ?? known(member.queue.get(chain.thread), 'wake');
  line.splice(line.indexOf(wake), 1);
  chain.wakes.delete(wake);
  member.waiting--;
  if (line.length > 0) return;
  if (cooldown) return clearDeadline(team, cooldown);
  member.queue.delete(chain.thread);
  member.ready.delete(chain.thread);
}

export function wakeOf(chain: Chain, id: Seq | null): Wake {
  for (const wake of chain.wakes) if (wake.id === id) return wake;
  return known<Wake>(undefined, 'wake');
}

export const evolveWakes: Evolvers<Team, WakeEvents> = {
  'wake.queued'(team, { agent, reason, depth, ask, messages, free = false }, event) {
    const chain = chainOf(team, event);
    const wake = openWake(event.seq, memberOf(team, agent), chain, depth, free);
    chain.first ??= wake.member;
    wake.ask = team.asks.get(ask ?? 0);
    enqueue(wake);
    if (reason === 'output_due') chain.askedForOutput = true;
    if (!messages) return;
    // Whether a post has woken someone still matters to the chain's result and to the asks that remain open.
    const posts = new Set([chain.conclusion, ...[...chain.asks].flatMap((open) => [...open.answers, open.lastPost])]);
    for (const post of posts) if (post && messages.includes(post.id)) post.woke.push(wake.member.id);
  },
  'wakes.cancelled'(team, { wakes, reason }, event) {
    const chain = chainOf(team, event);
    for (const id of wakes) {
      const wake = wakeOf(chain, id);
      closeWake(team, wake);
      noteStop(chain, wake.member, reason);
    }
  },
};
