import type { ReadTable, Row, Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { Routine, RoutinePlan, TeamEvent, TeamEvents } from '#lib/team';
import type { ModelGroup } from './group.js';
import type { TeamHost } from './history.js';

/** `plan`, `next` and `last` are JSON, which can say null where a column cannot. */
const ROUTINES: ReadTable = {
  name: 'routines',
  key: ['id'],
  set: ['agent', 'plan', 'next', 'last', 'paused', 'running', 'failures', 'gone'],
};

const runsOf = (routine: Seq): string => nameOf('runs', routine);
/** What a person has changed shows at once on every node. Runs are many, and may trail by a second. */
const CHANGES = new Set(['routine.saved', 'routine.paused', 'routine.resumed', 'routine.deleted', 'team.deleted']);

function changeOf({ type, data, chain, time }: TeamEvent): Row | undefined {
  switch (type) {
    case 'routine.saved': {
      const { name, schedule, time_zone, prompt, declared, paused, next, failures = 0, created } = data;
      const plan = JSON.stringify({ name, schedule, time_zone, prompt, declared });
      return { plan, next: String(next), paused: Number(paused), failures, ...(created && { running: 0, gone: 0 }) };
    }
    case 'routine.paused':
      return { paused: 1 };
    case 'routine.resumed':
      return { paused: 0, next: String(data.next), failures: 0 };
    case 'routine.fired':
      return { running: 1, next: String(data.next) };
    case 'routine.skipped':
      return { next: String(data.next) };
    case 'routine.finished': {
      const { status, started, manual, reason, failures = 0 } = data;
      return { running: 0, failures, last: JSON.stringify({ status, started, manual, reason, chain, ended: time }) };
    }
    case 'routine.deleted':
      return { gone: 1, plan: '{}' };
    default:
      return undefined;
  }
}

const routines: Projection<TeamEvent> = (event, rows) => {
  const { type, data, seq } = event;
  if (type === 'team.deleted') return rows.clear(ROUTINES);
  if (type === 'routine.finished' || type === 'routine.skipped') rows.index(runsOf(data.routine), seq);
  const change = changeOf(event);
  if (!change) return;
  const { routine: id, agent } = data as TeamEvents['routine.deleted'];
  rows.put(ROUTINES, { id, agent, ...change });
};

export const routinesModels: ModelGroup = {
  team: { tables: [ROUTINES], projections: [routines], isUrgent: ({ type }) => CHANGES.has(type) },
};

/** Where a routine's runs ended or were skipped, the latest first. */
export async function findRuns(host: TeamHost, routine: Seq, before: Seq | undefined, limit: number): Promise<Seq[]> {
  return (await host.lookUp(runsOf(routine), { before, limit, latest: true })).reverse();
}

export type RoutineRow = RoutinePlan &
  Pick<Routine, 'id' | 'failures' | 'last'> & { team: string; agent: string; running: boolean };

type StoredRoutine = Record<'id' | 'paused' | 'running' | 'failures', number> &
  Record<'team' | 'agent' | 'plan' | 'next', string> & { last: string | null };

/** The account's routines by team, each team's in order of creation. No team is loaded for it. */
export async function readRoutines(
  store: Store,
  account: string,
  [team, id]: [team: string, id: Seq],
  limit: number,
): Promise<RoutineRow[]> {
  const rows = await store.sql<StoredRoutine>`
    SELECT s.name AS team, r.id, r.agent, r.plan, r.next, r.last, r.paused, r.running, r.failures
    FROM streams s JOIN routines r ON r.stream = s.id
    WHERE s.account = ${account} AND s.name >= ${team} AND (s.name > ${team} OR r.id > ${id}) AND r.gone = 0
    ORDER BY s.name, r.id LIMIT ${limit}`;
  return rows.map(({ plan, next, last, paused, running, ...rest }) => ({
    ...(JSON.parse(plan) as RoutinePlan),
    ...rest,
    paused: paused === 1,
    running: running === 1,
    next: JSON.parse(next) as RoutinePlan['next'],
    last: last === null ? undefined : (JSON.parse(last) as Routine['last']),
  }));
}
