import { known, Refusal, type Evolvers, type Seq } from '#lib/rules';
import { setDeadline } from '../deadlines.js';
import { DAY } from '../roster/limits.js';
import type { Team, TeamDecision } from '../team.js';
import { turnOf } from '../turns/events.js';

export interface Queueing {
  turn: Seq;
  call: Seq;
}

/** While a call waits for one of its provider's slots, `model_timeout` does not run, and losing it costs nothing. */
export interface QueueInputs {
  'call.queued': Queueing;
  'call.admitted': Queueing;
}

/** Each call ahead of it has a time limit, so this is only reached in a queue that is hopelessly long. */
const LONGEST_WAIT = DAY;

function restart(team: Team, id: Seq, unmade: boolean, patience: number): void {
  const turn = turnOf(team, id);
  const until = team.time + patience;
  Object.assign(known(turn.call, 'call'), { unmade, until });
  setDeadline(team, turn, { at: until, id: team.seq, turn });
}

export const evolveQueueing: Evolvers<Team, QueueInputs> = {
  'call.queued': (team, { turn }) => restart(team, turn, true, LONGEST_WAIT),
  'call.admitted': (team, { turn }) => restart(team, turn, false, team.settings.limits.model_timeout),
};

export function acceptQueueing(d: TeamDecision, { turn: id, call }: Queueing): void {
  const turn = d.state.turns.get(id);
  if (turn?.call?.id !== call) throw new Refusal('conflict', `Call ${call} is no longer open.`);
  d.accept(turn.chain.id, call);
}
