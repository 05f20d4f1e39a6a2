import { Refusal } from '#lib/rules';
import { startChain } from '../chains/starting.js';
import { isQueueFull } from '../chat/outcomes.js';
import { requireFit } from '../chat/posting.js';
import { threadFor } from '../conversations.js';
import { writeAddress } from '../deliveries/addresses.js';
import { findMember } from '../roster/members.js';
import type { TeamDecision } from '../team.js';
import { RATE_PERIOD, type Exposure, type PeerInputs } from './events.js';
import { requireExposure } from './exposures.js';

const INSTRUCTION = 'A peer has written. Your last closing text is the answer that it gets.';

function threadOf({ id, member, memory, tools }: Exposure, conversation: string): string {
  const kind = `peer${member ? '' : '_team'}${memory ? '_with_memory' : ''}${tools ? '_with_tools' : ''}` as const;
  return threadFor(kind, id, conversation);
}

function requireWithinRate({ rate, recent, open }: Exposure, now: number): void {
  if (recent.filter((time) => time > now - RATE_PERIOD).length >= rate)
    throw new Refusal('overloaded', `This key may start ${rate} tasks a minute. Try later.`);
  if (open.size >= rate) throw new Refusal('overloaded', `This key may have ${rate} tasks open. Wait for one to end.`);
}

/** A task is a chain. Its text is not searched for mentions, so a peer cannot choose whom it wakes. Its errors name no member. */
export function receiveTask(d: TeamDecision, received: PeerInputs['peer_task.received']): void {
  const team = d.state;
  const { task, text, depth, traceparent } = received;
  const exposure = requireExposure(team, received.exposure);
  const { limits, entry = '' } = team.settings;
  requireFit(team, text);
  if (depth > limits.depth)
    throw new Refusal('invalid', `The message comes at depth ${depth}, and this agent's limit is ${limits.depth}.`);
  const member = exposure.member ?? findMember(team, entry);
  if (!member || team.bots.leaving.has(member.id))
    throw new Refusal('unavailable', 'Nobody can take the task just now.');
  requireWithinRate(exposure, d.now);
  if (isQueueFull(team, member)) throw new Refusal('overloaded', 'Too much is already queued. Try later.');

  const thread = threadOf(exposure, received.conversation);
  const from = writeAddress({ name: exposure.peer, peer: true });
  const { id: chain } = startChain(d, { thread, traceparent });
  const message = d.emit('message.posted', { author: from, text, thread }, chain, chain);
  d.emit('peer_task.began', { exposure: exposure.id, peer: exposure.peer, task }, chain, message);
  const wake = { agent: member.name, reason: 'peer', depth, from, instruction: INSTRUCTION } as const;
  d.emit('wake.queued', { ...wake, messages: [message] }, chain, message);
}
