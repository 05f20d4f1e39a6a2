import type { Json, JsonObject } from '#lib/json';
import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { clearDeadline, setDeadline, type Timer } from '../deadlines.js';
import type { Team } from '../team.js';

/** A call that the rules make with no agent, such as a merge or a request to a peer. It must be safe to repeat. */
export interface Errand extends Timer {
  kind: 'errand';
  id: Seq;
  job: string;
  input: JsonObject;
  chain: Seq | null;
}

export type ErrandOutcome = { status: 'ok'; result: Json } | { status: 'error'; result: string };

export interface ErrandInputs {
  'errand.returned': { errand: Seq } & ErrandOutcome;
}

export interface ErrandEvents extends ErrandInputs {
  /** A call that no agent makes, such as a merge or a request to a peer. */
  'errand.started': { job: string; input: JsonObject; until: Instant };
  'errand.abandoned': { errand: Seq; reason: 'timeout' | 'stopped' };
}

function close(team: Team, { errand }: { errand: Seq }): void {
  clearDeadline(team, known(team.errands.get(errand), 'errand'));
  team.errands.delete(errand);
}

export const evolveErrands: Evolvers<Team, ErrandEvents> = {
  'errand.started'(team, { job, input, until }, { seq: id, chain }) {
    const errand: Errand = { kind: 'errand', id, job, input, chain, deadline: undefined };
    team.errands.set(id, errand);
    setDeadline(team, errand, { at: until, id, timer: errand });
  },
  'errand.returned': close,
  'errand.abandoned': close,
};
