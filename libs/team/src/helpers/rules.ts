import type { Seq } from '#lib/rules';
import type { Capability } from '../capability.js';
import { findMember } from '../roster/members.js';
import { removeMember } from '../roster/membership.js';
import { fold } from '../roster/names.js';
import type { TeamDecision } from '../team.js';
import type { Helper, HelperInputs } from './events.js';

/** The helper of that name, if the event belongs to its task. */
function helperIn({ state }: TeamDecision, agent: string, chain: Seq | null): Helper | undefined {
  const helper = state.helpers.open.size > 0 ? state.helpers.open.get(fold(agent)) : undefined;
  return helper?.chain === chain ? helper : undefined;
}

/** Removes the helper and wakes its parent, unless the chain was stopped with it. */
function dismiss(d: TeamDecision, helper: Helper | undefined, ending: { closing?: Seq; reason?: string }): void {
  if (!helper) return;
  const team = d.state;
  const { name, depth } = helper;
  const chain = team.chains.get(helper.chain);
  d.emit('helper.ended', { agent: name }, helper.chain);
  const member = findMember(team, name);
  if (member) removeMember(d, member, `${name} has done its one task.`);
  const parent = findMember(team, helper.parent);
  if (!chain || !parent) return;
  const { closing, reason = 'It had nothing to say.' } = ending;
  const news =
    closing === undefined
      ? { text: reason, instruction: `Your helper ${name} has ended without an answer: ${JSON.stringify(reason)}` }
      : { messages: [closing], instruction: `Your helper ${name} has answered and ended. The person sees this too:` };
  d.emit('wake.queued', { agent: parent.name, reason: 'helper_answer', from: name, depth, ...news }, chain.id);
}

export const helpers: Capability<HelperInputs> = {
  inputs: {},
  reactions: {
    'turn.ended': (d, { data, chain }) => dismiss(d, helperIn(d, data.agent, chain), data),
    'wakes.cancelled': (d, { data, chain }) => dismiss(d, helperIn(d, data.agent, chain), data),
  },
};
