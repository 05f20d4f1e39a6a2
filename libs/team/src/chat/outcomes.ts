import type { Instant } from '#lib/rules';
import type { Ask } from '../asks/events.js';
import { cap, edgeLabel, noSuchMember } from '../roster/members.js';
import type { Member, Team } from '../team.js';
import type { Turn } from '../turns/events.js';
import { cooldownKey, type Outcome } from './events.js';
import type { Mention } from './find-mentions.js';

/** What would come of a mention. `depth` is set where it wakes. */
export interface Verdict extends Mention {
  outcome: Outcome;
  depth?: number;
  until?: Instant;
}

export function isQueueFull(team: Team, member: Member): boolean {
  return member.waiting >= cap(team, 'queued_wakes');
}

/** Judges the mentions of one message by an agent, which is in reply to `answering`. */
export function judge(team: Team, turn: Turn, mentions: Mention[], answering: Ask[], now: Instant): Verdict[] {
  const { limits } = team.settings;
  let asked = turn.asked.size;
  return mentions.map(({ name, member }): Verdict => {
    if (!member) return { name, member, outcome: 'unknown' };
    if (member === turn.member) return { name, member, outcome: 'self' };
    const ask = answering.find(({ from }) => from === member);
    if (ask) return { name, member, outcome: 'reply', depth: ask.depth };
    if (edgeLabel(team, turn.member, member) === undefined) return { name, member, outcome: 'no_edge' };
    const isNew = !turn.asked.has(member.id);
    if (isNew && asked >= limits.mentions) return { name, member, outcome: 'over_limit' };
    if (turn.depth >= limits.depth) return { name, member, outcome: 'too_deep' };
    if (isQueueFull(team, member)) return { name, member, outcome: 'queue_full' };
    if (isNew) asked++;
    const depth = turn.depth + 1;
    const cooldown = team.cooldowns.get(cooldownKey(turn.member, member, turn.chain.thread));
    if (cooldown && (now < cooldown.until || cooldown.deferred.length > 0)) {
      return { name, member, outcome: 'deferred', depth, until: cooldown.until };
    }
    return { name, member, outcome: 'woken', depth, until: limits.cooldown > 0 ? now + limits.cooldown : undefined };
  });
}

/** The outcome in words, for the sender. */
export function explain(team: Team, turn: Turn, { name, member, outcome, until }: Verdict, now: Instant): string {
  const { limits } = team.settings;
  switch (outcome) {
    case 'unknown':
      return noSuchMember(team, name);
    case 'self':
      return 'You named yourself, which wakes nobody.';
    case 'reply':
      return `${name} was woken with your reply.${delay(turn, member)}`;
    case 'no_edge':
      return `${name} was not woken: you have no edge to ${name}. To answer an ask of theirs, set in_reply_to.`;
    case 'over_limit':
      return `${name} was not woken: a turn wakes at most ${limits.mentions} members.`;
    case 'too_deep':
      return `${name} was not woken: hand-offs go ${limits.depth} agents deep, and you are the last. Answer whoever asked you.`;
    case 'queue_full':
      return `${name} was not woken: too much is already queued for ${name}.`;
    case 'deferred':
      return `${name} will be woken in ${Math.max(0, Math.ceil(((until ?? now) - now) / 1000))} s, when the cooldown ends. Do not send it again.`;
    case 'woken':
      return `${name} was woken.${delay(turn, member)}`;
  }
}

function delay(turn: Turn, member: Member | undefined): string {
  if (member?.paused) return ` ${member.name} is paused and will read it when resumed.`;
  if (member?.turns.get(turn.chain.thread)?.hold !== 'gate') return '';
  return ` ${member.name} is waiting for a person's approval and will read it after that.`;
}
