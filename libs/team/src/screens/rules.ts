import type { Capability } from '../capability.js';
import { startChain } from '../chains/starting.js';
import { isQueueFull } from '../chat/outcomes.js';
import { threadFor } from '../conversations.js';
import { findMember, isMember, requireMember } from '../roster/members.js';
import type { TeamDecision } from '../team.js';
import type { ScreenInputs, ScreenWait } from './events.js';
import { requireScreenOwner } from './settings.js';
import { COMPUTER_TOOLS } from './tools.js';
import { awaitScreen, endWait, screenWaitsOf } from './waits.js';

function takeOver(d: TeamDecision, { agent, by, token }: ScreenInputs['take_over.requested']): void {
  const member = requireScreenOwner(d.state, agent);
  if (d.state.screens.held.get(member.id)?.token !== token) d.emit('screen.taken', { agent: member.name, by, token });
}

/** Anyone who could take over can hand back, since the holder may have gone home. It also answers a call for help. */
function handBack(d: TeamDecision, { agent, by, note }: ScreenInputs['hand_back.requested']): void {
  const member = requireMember(d.state, agent);
  const waits = screenWaitsOf(d.state, member);
  if (waits.length === 0 && !d.state.screens.held.has(member.id)) return;
  d.emit('screen.handed_back', { agent: member.name, member: member.id, by });
  const news = `A person has handed your screen back: ${JSON.stringify({ by, note })}.`;
  for (const wait of waits) endWait(d, wait, 'handed_back', `${news} Look at it again, and go on with your work.`);
  if (waits.length > 0 || isQueueFull(d.state, member)) return;
  const { id: chain } = startChain(d, { thread: threadFor('bot', member.key) });
  const instruction = `${news} If that leaves nothing for you to do, close with [SILENT].`;
  d.emit('wake.queued', { agent: member.name, reason: 'screen', depth: 1, instruction, free: true }, chain, chain);
}

function cancelWaits(d: TeamDecision, isOver: (wait: ScreenWait) => boolean): void {
  for (const wait of d.state.screens.waits.values()) if (isOver(wait)) endWait(d, wait, 'cancelled');
}

export const screens: Capability<ScreenInputs> = {
  inputs: { 'take_over.requested': takeOver, 'hand_back.requested': handBack },
  releases: ['screen_wait.ended'],
  timers: {
    screen(d, timer) {
      const wait = timer as ScreenWait;
      d.accept(wait.chain.id, wait.id);
      endWait(d, wait, 'timed_out', 'Nobody has handed your screen back in time. Say what is left undone.');
    },
  },
  reactions: {
    'tool.finished'(d, { data }) {
      const { screens, turns } = d.state;
      const turn = screens.held.size > 0 && data.status !== 'ok' && turns.get(data.turn);
      if (turn && screens.held.has(turn.member.id) && COMPUTER_TOOLS.includes(data.tool)) awaitScreen(d, turn);
    },
    'chain.ended'(d, { chain }) {
      if (d.state.screens.waits.size > 0) cancelWaits(d, (wait) => wait.chain.id === chain);
    },
    'work.stopped': (d, { data: { agent } }) =>
      cancelWaits(d, ({ member }) => agent === undefined || member === findMember(d.state, agent)),
    'member.removed'(d, { data }) {
      cancelWaits(d, ({ member }) => !isMember(d.state, member));
      const left = new Set([...d.state.members.values()].map(({ id }) => id));
      for (const member of d.state.screens.held.keys())
        if (!left.has(member)) d.emit('screen.handed_back', { agent: data.name, member });
    },
    // A fork has screens of its own, at which nobody sits.
    'team.forked'(d) {
      cancelWaits(d, () => true);
      for (const { id, name } of d.state.members.values())
        if (d.state.screens.held.has(id)) d.emit('screen.handed_back', { agent: name, member: id });
    },
  },
};
