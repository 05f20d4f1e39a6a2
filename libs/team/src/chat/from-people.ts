import { schemaProblem } from '#lib/json';
import { Refusal } from '#lib/rules';
import { startChain } from '../chains/starting.js';
import { isTeamChat } from '../conversations.js';
import { cap, findMember, requireMember, requireRealTeam } from '../roster/members.js';
import { EVERYONE, USER } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import type { ChatInputs } from './events.js';
import { findMentions, type Mention } from './find-mentions.js';
import { isQueueFull } from './outcomes.js';
import { requireFit } from './posting.js';

type Message = ChatInputs['message.received'];

/** A person's message starts a chain. Edges, the per-turn limit and cooldowns do not bind people. */
export function receiveMessage(d: TeamDecision, message: Message): void {
  requireRealTeam(d.state, 'team chat');
  if (!isTeamChat(message.thread)) throw new Refusal('invalid', 'The name of a thread cannot begin with "@".');
  postForPerson(d, message);
}

/** The same in any conversation. Outside the team chat, give `to`. */
export function postForPerson(d: TeamDecision, message: Message): void {
  const team = d.state;
  const { text, thread, attachments, metadata, output_schema, traceparent } = message;
  requireFit(team, text);
  const problem = output_schema && schemaProblem(output_schema);
  if (problem) throw new Refusal('invalid', `output_schema is not a usable JSON Schema: ${problem}.`);
  const mentions = recipients(team, message);
  if (mentions.every(({ member }) => !member || isQueueFull(team, member))) {
    const full = mentions.flatMap(({ member }) => member?.name ?? []).join(', ');
    throw new Refusal('overloaded', `${cap(team, 'queued_wakes')} wakes are already queued for ${full}. Try later.`);
  }

  const { id: chain } = startChain(d, { thread, metadata, output_schema, traceparent });
  const id = d.emit('message.posted', { author: USER, text, thread, attachments }, chain);
  for (const { name: to, member } of mentions) {
    const outcome = !member ? 'unknown' : isQueueFull(team, member) ? 'queue_full' : 'woken';
    const depth = outcome === 'woken' ? 1 : undefined;
    d.emit('mention.recorded', { message: id, from: USER, to, outcome, thread, depth }, chain, id);
  }
  if (team.needsYou.has(thread)) d.emit('attention.cleared', { thread }, chain, id);
}

function recipients(team: Team, { text, to }: Message): Mention[] {
  // With `to`, the text is not searched, so that a customer's words cannot route themselves.
  if (to !== undefined) return [requireMember(team, to)].map((member) => ({ name: member.name, member }));
  const entry = findMember(team, team.settings.entry ?? '');
  if (!entry) throw new Refusal('invalid', `${team.settings.name} has no members. Add one to its team file.`);

  const found = findMentions(team, text).filter(({ name }) => name !== USER);
  const named = found.filter(({ name }) => !EVERYONE.includes(name));
  const members = new Set(named.map(({ member }) => member));
  const others = named.length < found.length ? [...team.members.values()] : named.some((m) => m.member) ? [] : [entry];
  return [
    ...named,
    ...others.filter((member) => !members.has(member)).map((member) => ({ name: member.name, member })),
  ];
}
