import type { Capability } from '../capability.js';
import { findMember, isMember, memberOf } from '../roster/members.js';
import type { TeamDecision } from '../team.js';
import { isLocal } from './addresses.js';
import { cancelWhere, conclude, endCooldown } from './deliveries.js';
import type { DeliveryInputs, Route } from './events.js';
import type { Summons } from './summons/events.js';
import { PEER_TURN } from './summons/peer-turns.js';
import { giveUp, takePeerReply, timeOut, withdraw } from './summons/summons.js';
import { arrive, cancelVisit, endVisit, takeReport } from './summons/visits.js';

/** Whatever crosses the team's border stays the original's to finish. */
function disown(d: TeamDecision): void {
  const { open, summonses, visits } = d.state.deliveries;
  const reason = 'The team was forked.';
  for (const delivery of [...open.values()]) {
    const { route } = delivery;
    if (route.deferred.has(delivery) && !findMember(d.state, route.to))
      conclude(d, delivery, { status: 'failed', reason, turns: 0 });
  }
  for (const summons of [...summonses.values()]) if (!isLocal(summons.to)) giveUp(d, summons, reason);
  for (const { team, chain } of [...visits.values()]) if (team !== undefined) d.emit('visit.ended', {}, chain.id);
}

export const deliveries: Capability<DeliveryInputs> = {
  inputs: {},
  releases: ['delivery.ended'],
  reactions: {
    'summons.ended'(d, { data }) {
      const delivery = d.state.deliveries.open.get(data.owner);
      if (delivery) conclude(d, delivery, data);
    },
    'chain.ended'(d, { chain: id, data }) {
      // Only a chain that is cancelled can have deliveries open.
      if (data.cancelled) cancelWhere(d, data.reason ?? '', ({ chain }) => chain.id === id);
      const visit = d.state.deliveries.visits.get(id ?? 0);
      if (visit) endVisit(d, visit, data);
    },
    'work.stopped'(d, { data: { agent } }) {
      const member = agent !== undefined && memberOf(d.state, agent);
      if (member) cancelWhere(d, `A person stopped ${member.name}.`, ({ route }) => route.from === member);
    },
    'member.removed'(d, { data: { name } }) {
      cancelWhere(d, `${name} was removed from the team.`, ({ route }) => !isMember(d.state, route.from));
    },
    'team.forked': disown,
  },
  timers: {
    summons: (d, timer) => timeOut(d, timer as Summons),
    delivery_cooldown: (d, timer) => endCooldown(d, timer as Route),
  },
  errands: { [PEER_TURN]: takePeerReply },
  letters: {
    summons: arrive,
    summons_withdrawn: (d, letter) => cancelVisit(d, letter, letter.reason),
    summons_report: (d, letter) => takeReport(d, letter, letter.report),
  },
  receipt(d, { to, body }, refused) {
    if (refused === undefined || body.type !== 'summons') return;
    takeReport(d, body, { status: 'failed', reason: `The team ${to.name} did not take it: ${refused}`, turns: 0 });
  },
  dissolve(d) {
    const reason = `The team ${d.state.settings.name} was deleted.`;
    const { summonses, visits } = d.state.deliveries;
    for (const owner of [...summonses.keys()]) withdraw(d, owner, reason);
    for (const visit of [...visits.values()]) endVisit(d, visit, { status: 'stopped', reason });
  },
};
