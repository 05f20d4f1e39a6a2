import type { AccountEvent, AccountEvents, Proposal } from '#lib/account';
import type { ReadTable, Store } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import type { Projection } from '#lib/runtime';
import type { Ending, Phase, TeamEvent } from '#lib/team';
import type { ModelGroup } from './group.js';

/** A stream has one row. `deleted_seq` is the last event that deleted its team, before which no mission counts. */
const MISSIONS: ReadTable = {
  name: 'missions',
  key: ['slot'],
  set: ['goal', 'phase', 'status', 'started_at', 'started_seq', 'deleted_seq'],
};
const VERSIONS: ReadTable = { name: 'playbook_versions', key: ['version'], set: ['entry'] };
const PROPOSALS: ReadTable = { name: 'playbook_proposals', key: ['id'], set: ['entry', 'decision'] };

export interface MissionRow {
  stream: string;
  team: string;
  goal: string;
  phase: Phase;
  status: 'running' | 'waiting' | Ending;
  started_at: Instant;
}

export type PlaybookVersion = AccountEvents['playbook.changed'] & { time: Instant };

function columnsOf({ type, data, time, seq }: TeamEvent): Record<string, string | number> | undefined {
  switch (type) {
    case 'mission.started':
      return {
        goal: JSON.stringify(data.goal),
        phase: 'context',
        status: 'running',
        started_at: time,
        started_seq: seq,
      };
    case 'mission.entered':
      return { phase: data.phase, status: 'running' };
    case 'mission.clocked':
      return { status: data.waiting ? 'waiting' : 'running' };
    case 'mission.ended':
      return { status: data.status };
    case 'team.deleted':
      return { deleted_seq: seq };
    default:
      return undefined;
  }
}

const missions: Projection<TeamEvent> = (event, rows) => {
  const columns = columnsOf(event);
  if (columns) rows.put(MISSIONS, { slot: 0, ...columns });
};

const playbook: Projection<AccountEvent> = ({ type, data, seq, time }, rows) => {
  if (type === 'playbook.changed')
    rows.put(VERSIONS, { version: data.version, entry: JSON.stringify({ ...data, time }) });
  if (type === 'playbook.proposed') rows.put(PROPOSALS, { id: seq, entry: JSON.stringify({ ...data, id: seq, time }) });
  if (type === 'playbook.decided') rows.put(PROPOSALS, { id: data.proposal, decision: data.decision });
};

export const missionsModels: ModelGroup = {
  team: { tables: [MISSIONS], projections: [missions], isUrgent: (event) => columnsOf(event) !== undefined },
  account: { tables: [VERSIONS, PROPOSALS], projections: [playbook] },
};

/** Newest first. */
export async function readMissions(
  store: Store,
  account: string,
  [startedAt, stream]: [Instant, string],
  limit: number,
): Promise<MissionRow[]> {
  const rows = await store.sql<MissionRow>`
    SELECT m.stream, s.name AS team, m.goal, m.phase, m.status, m.started_at FROM streams s JOIN missions m ON m.stream = s.id
    WHERE s.account = ${account} AND m.started_seq > coalesce(m.deleted_seq, 0) AND (m.started_at, m.stream) < (${startedAt}, ${stream})
    ORDER BY m.started_at DESC, m.stream DESC LIMIT ${limit}`;
  return rows.map((row) => ({ ...row, goal: JSON.parse(row.goal) as string }));
}

function parsed<Entry>(rows: { entry: string }[]): Entry[] {
  return rows.map(({ entry }) => JSON.parse(entry) as Entry);
}

export async function readPlaybook(store: Store, stream: string): Promise<{ version: number; lessons: string[] }> {
  const [latest] = parsed<PlaybookVersion>(
    await store.sql`SELECT entry FROM playbook_versions WHERE stream = ${stream} ORDER BY version DESC LIMIT 1`,
  );
  return latest ?? { version: 0, lessons: [] };
}

export async function readPlaybookHistory(
  store: Store,
  stream: string,
  after: number,
  limit: number,
): Promise<PlaybookVersion[]> {
  return parsed(
    await store.sql`
      SELECT entry FROM playbook_versions WHERE stream = ${stream} AND version > ${after} ORDER BY version LIMIT ${limit}`,
  );
}

export async function readProposals(store: Store, stream: string): Promise<(Proposal & { id: Seq; time: Instant })[]> {
  return parsed(
    await store.sql`SELECT entry FROM playbook_proposals WHERE stream = ${stream} AND decision IS NULL ORDER BY id`,
  );
}
