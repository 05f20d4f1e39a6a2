import type { Capability } from '../capability.js';
import type { TeamEvent } from '../events.js';
import type { TeamDecision } from '../team.js';
import { advance } from './advance.js';
import { patrol, runDown } from './clocks.js';
import { endShutdown } from './closing.js';
import { evolveMissions, type MissionInputs } from './events.js';
import { missionOf, type Mission } from './mission.js';
import { errandRules } from './outcomes.js';
import { REACTIONS } from './reactions.js';
import { answer, steering } from './steering.js';

/** Nothing becomes due by these, which a mission has many of. */
const BOOKKEEPING = ['mission.owed', 'mission.briefed', 'mission.placed', 'mission.clocked', 'mission.noted'];

/** The events after which something may be due. */
const OCCASIONS = new Set<string>([
  ...Object.keys(evolveMissions).filter((type) => !BOOKKEEPING.includes(type)),
  ...Object.keys(REACTIONS),
  ...['mention.recorded', 'wakes.cancelled', 'ask.closed', 'ack.sent', 'ack.reminded', 'approval.requested'],
  ...['member.removed', 'work.paused', 'work.resumed', 'errand.returned', 'errand.abandoned'],
  ...['turn.held', 'credit.refused'],
]);

/** Each event of the decision must have had its own reaction before the mission is looked at as a whole. */
function isLastOccasion({ events }: TeamDecision, { seq }: TeamEvent): boolean {
  for (let at = seq - (events[0]?.seq ?? 0) + 1; at < events.length; at++)
    if (OCCASIONS.has(events[at]?.type ?? '')) return false;
  return true;
}

function react(d: TeamDecision, event: TeamEvent): void {
  const m = d.state.mission.current;
  if (!m || m.phase === 'ended') return;
  const own = REACTIONS[event.type] as ((d: TeamDecision, m: Mission, event: TeamEvent) => void) | undefined;
  own?.(d, m, event);
  if (isLastOccasion(d, event)) advance(d, m);
}

export const missions: Capability<MissionInputs> = {
  inputs: steering,
  reactions: Object.fromEntries([...OCCASIONS].map((type) => [type, react])),
  errands: errandRules,
  timers: {
    'mission.clock': runDown,
    'mission.patrol': patrol,
    'mission.wait'(d) {
      const m = missionOf(d.state);
      if (m.phase === 'shutdown') endShutdown(d, m);
      else answer(d, m, false, 'nobody said in time whether to go on');
    },
  },
};
