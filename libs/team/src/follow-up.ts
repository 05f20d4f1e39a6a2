import { chaseAcks } from './asks/acks.js';
import { closeAsks } from './asks/asks.js';
import { reservation, reviewBudgetMark } from './budgets/reservations.js';
import { settle } from './chains/ending.js';
import type { Chain } from './chains/events.js';
import type { TeamEvent } from './events.js';
import { findMember } from './roster/members.js';
import type { Member, Team, TeamDecision } from './team.js';
import { resume } from './turns/steps.js';
import { canDispatch, dispatch } from './wakes/dispatch.js';

/**
 * Reacts to the events of a decision until they cause no more. It looks only at the chains and members that they
 * touch. Asks close before turns start, so that one turn gets both a reply and the answer that goes with it.
 */
export function followUp(d: TeamDecision): void {
  const team = d.state;
  const chains = new Set<Chain>();
  const members = new Set<Member>();
  let read = 0;
  const takeNote = (): void => {
    for (let event = d.events[read]; event; event = d.events[++read]) {
      const chain = mayFinishWork(event) && team.chains.get(event.chain ?? 0);
      if (chain) chains.add(chain);
      for (const member of mayHaveWork(team, event)) if (member) members.add(member);
    }
  };
  const open = (): Chain[] => [...chains].filter((chain) => team.chains.has(chain.id));

  for (let quiet = false; !quiet;) {
    takeNote();
    for (const chain of open()) {
      chaseAcks(d, chain);
      closeAsks(d, chain);
    }
    takeNote();
    for (const turn of team.budget.waiting) {
      if (reservation(d, turn) !== undefined) resume(d, turn);
    }
    for (const member of members) dispatch(d, member);
    members.clear();
    if (d.events.slice(read).some(mayFinishWork)) continue;
    for (const chain of open()) settle(d, chain);
    takeNote();
    quiet = ![...members].some((member) => canDispatch(team, member));
  }
  reviewBudgetMark(d);
}

function mayFinishWork({ type }: TeamEvent): boolean {
  return type === 'turn.ended' || type === 'wakes.cancelled' || type === 'ask.closed' || type === 'ack.verified';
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
