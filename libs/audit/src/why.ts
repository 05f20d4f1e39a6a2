import type { Causes, StoppingRule } from '#lib/api';
import { listed } from '#lib/json';
import { iso, type LogEvent, type Seq } from '#lib/rules';
import { edgesOf, fold, teamRules, type Team, type TeamEvent } from '#lib/team';
import { eventAt, restOfDecision, stateAt, type Log } from './log.js';
import { count, lasting } from './sentences.js';
import { narrate, turnOf } from './timeline.js';

type Mention = TeamEvent<'mention.recorded'>;

/** `team` is as it was when the mention was judged. */
function ruleFor(team: Team, { data, time }: Mention): [rule: string, explanation: string] | undefined {
  const { from, to, outcome, until = time } = data;
  const { limits } = team.settings;
  switch (outcome) {
    case 'woken':
    case 'reply':
      return undefined;
    case 'unknown':
      return [
        'agents',
        `There was no member ${to}. Members: ${listed([...team.members.values()].map((m) => m.name))}.`,
      ];
    case 'self':
      return ['self', `${from} named itself, which wakes nobody.`];
    case 'no_edge': {
      const reach = (edgesOf(team) ?? []).filter((edge) => fold(edge.from) === fold(from)).map((edge) => edge.to);
      return ['edges', `There was no edge from ${from} to ${to}. ${from} could wake: ${listed(reach)}.`];
    }
    case 'over_limit':
      return ['limits.mentions', `A turn could wake ${count(limits.mentions, 'member')}, and ${from} already had.`];
    case 'too_deep':
      return ['limits.depth', `Hand-offs could go ${count(limits.depth, 'agent')} deep, and ${from} was the last.`];
    case 'queue_full':
      return ['queued_wakes', `The queue of ${to} was full.`];
    case 'deferred':
      return [
        'limits.cooldown',
        `${from} had woken ${to} within ${lasting(0, limits.cooldown)}, so this wake had to wait until ${iso(until)}.`,
      ];
  }
}

async function stoppingRules(log: Log, event: TeamEvent): Promise<StoppingRule[]> {
  const related = event.type === 'message.posted' ? await restOfDecision(log, event.seq) : [];
  const mentions = [event, ...related.filter(({ cause }) => cause === event.seq)].filter(
    (other): other is Mention => other.type === 'mention.recorded',
  );
  if (mentions.length === 0) return [];
  const team = await stateAt(log, teamRules, event.seq);
  return mentions.flatMap((mention) => {
    const found = ruleFor(team, mention);
    return found ? [{ seq: mention.seq, outcome: mention.data.outcome, rule: found[0], explanation: found[1] }] : [];
  });
}

/**
 * A restart or a resume has no cause, but only moved on work that something else began.
 * So the trail goes on at the turn or the chain of the event that it led to.
 */
function earlier(event: LogEvent, effect: LogEvent | undefined): Seq | undefined {
  const leads = [event.cause, effect && turnOf(effect), effect?.chain];
  return leads.find((seq): seq is Seq => typeof seq === 'number' && seq < event.seq);
}

export async function why(log: Log, seq: Seq): Promise<Causes> {
  const event = await eventAt(log, seq);
  const trail: LogEvent[] = [event];
  for (let next; (next = earlier(trail.at(-1) as LogEvent, trail.at(-2))) !== undefined;) {
    trail.push(await eventAt(log, next));
  }
  return { items: await narrate(log, trail.reverse()), rules: await stoppingRules(log, event) };
}
