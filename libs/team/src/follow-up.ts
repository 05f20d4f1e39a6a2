import type { Seq } from '#lib/rules';
import { chaseAcks } from './asks/acks.js';
import { closeAsks } from './asks/asks.js';
import { resumeAffordable } from './budgets/resuming.js';
import { reviewBudget } from './budgets/review.js';
import { react, RELEASES } from './capabilities.js';
import { settle } from './chains/ending.js';
import type { Chain } from './chains/events.js';
import type { TeamEvent } from './events.js';
import { findMember } from './roster/members.js';
import type { Member, Team, TeamDecision } from './team.js';
import { canDispatch, dispatch } from './wakes/dispatch.js';

/**
 * Reacts to the events of a decision until they cause no more. It looks only at the chains and members that they
 * touch. Asks close before turns start, so that one turn gets both a reply and the answer that goes with it.
 */
export function followUp(d: TeamDecision): void {
  const team = d.state;
  /** With the latest event that may have finished some of its work. */
  const chains = new Map<Chain, Seq>();
  const members = new Set<Member>();
  let read = 0;
  /** Says whether the events that it read may have finished more work. */
  const takeNote = (): boolean => {
    let finishedMore = false;
    for (let event = d.events[read]; event; event = d.events[++read]) {
      if (team.born > 0) react(d, event);
      const chain = mayFinishWork(event) && team.chains.get(event.chain ?? 0);
      if (chain) chains.set(chain, event.seq);
      if (chain) finishedMore = true;
      for (const member of mayHaveWork(team, event)) if (member) members.add(member);
    }
    return finishedMore;
  };
  const inEachChain = (rule: (d: TeamDecision, chain: Chain) => void): boolean => {
    for (const [chain, cause] of chains) if (team.chains.has(chain.id)) d.because(cause, () => rule(d, chain));
    return takeNote();
  };

  takeNote();
  for (;;) {
    inEachChain(reviewAsks);
    resumeAffordable(d);
    for (const member of members) dispatch(d, member);
    members.clear();
    if (takeNote() || inEachChain(settle)) continue;
    if (![...members].some((member) => canDispatch(team, member))) break;
  }
  reviewBudget(d);
}

function reviewAsks(d: TeamDecision, chain: Chain): void {
  chaseAcks(d, chain);
  closeAsks(d, chain);
}

const FINISHING = new Set(['turn.ended', 'wakes.cancelled', 'ask.closed', 'ack.verified', ...RELEASES]);

function mayFinishWork({ type }: TeamEvent): boolean {
  return FINISHING.has(type);
}

/** The members who, after this event, may have a turn to start or to go on with. */
function mayHaveWork(team: Team, event: TeamEvent): Iterable<Member | undefined> {
  switch (event.type) {
    case 'mention.recorded':
    case 'cooldown.ended':
      return [findMember(team, event.data.to)];
    case 'wake.queued':
    case 'wakes.cancelled':
    case 'turn.ended':
    case 'approval.requested':
      return [findMember(team, event.data.agent)];
    case 'approval.decided':
      return [...(team.chains.get(event.chain ?? 0)?.turns ?? [])].map((turn) => turn.member);
    case 'work.resumed':
    case 'team.configured':
      return team.members.values();
    default:
      return [];
  }
}
