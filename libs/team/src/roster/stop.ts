import { dropAsks } from '../asks/asks.js';
import { cancelChain } from '../chains/ending.js';
import type { Chain } from '../chains/events.js';
import type { Member, TeamDecision } from '../team.js';
import { endTurn } from '../turns/ending.js';

export function stopTeam(d: TeamDecision): void {
  inEveryChain(d, (chain) => cancelChain(d, chain, 'stopped', 'A person stopped the team.'));
}

/** Cancels the member's turns and wakes. Whoever was waiting for it hears why no answer comes. */
export function stopMember(d: TeamDecision, member: Member, reason: string): void {
  inEveryChain(d, (chain) => {
    const wakes = [...chain.wakes].filter((wake) => wake.member === member).map((wake) => wake.id);
    if (wakes.length > 0) d.emit('wakes.cancelled', { agent: member.name, wakes, reason }, chain.id);
    const turn = member.turns.get(chain.thread);
    if (turn?.chain === chain) endTurn(d, turn, 'stopped', { reason });
    dropAsks(d, chain, member, reason);
  });
}

/** The request belongs to no chain, and an event's causes must lead to its chain's message. Its reason names the stop. */
function inEveryChain(d: TeamDecision, rule: (chain: Chain) => void): void {
  for (const chain of [...d.state.chains.values()]) d.because(chain.id, () => rule(chain));
}
