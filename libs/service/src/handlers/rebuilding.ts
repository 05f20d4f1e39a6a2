import type { Rebuilt, RebuiltTeam } from '#lib/api';
import { rebuild, StoredLog } from '#lib/audit';
import type { Store, StreamRef } from '#lib/log';
import { isRefusal, type Seq } from '#lib/rules';
import { teamRules } from '#lib/team';
import type { AccountContext } from './context.js';
import { opaque, positionAfter } from './paging.js';

const STREAMS_PER_REQUEST = 20;

type Listed = StreamRef & { name: string | null };

/** A team that is gone is no longer listed under its name, but the event that ended it has that. */
async function teamName(store: Store, { id, name }: Listed): Promise<string | undefined> {
  if (name !== null) return name;
  const log = await StoredLog.open(store, id);
  const last = await log.last();
  return last === 0 ? undefined : ((await log.at([last]))[0]?.data as { name?: string }).name;
}

/** Only the node that holds a stream can keep it from being read meanwhile. Undefined if that node cannot be asked. */
async function rebuildAnywhere({ parts, principal, signal }: AccountContext, listed: Listed): Promise<Seq | undefined> {
  const { name: _, ...stream } = listed;
  if (parts.cluster.ownership.holds(stream.shard)) return rebuild(parts.runtime, stream);
  const team = stream.kind === teamRules.kind ? await teamName(parts.store, listed) : undefined;
  if (team === undefined) return undefined;
  const request = {
    operation: 'team.rebuild',
    team,
    input: { team },
    principal: { ...principal, account: stream.account },
  };
  return ((await parts.cluster.route(stream.shard, () => request, signal)) as RebuiltTeam).events;
}

/** The next few streams of the installation, one at a time. A damaged one does not keep the rest from their turn. */
export async function rebuildSome(context: AccountContext, after: string | undefined): Promise<Rebuilt> {
  const [last] = positionAfter(after, ['']);
  const streams = await context.parts.store.sql<Listed>`
    SELECT id, kind, account, shard, name FROM streams WHERE id > ${last} ORDER BY id LIMIT ${STREAMS_PER_REQUEST}`;
  const more = streams[STREAMS_PER_REQUEST - 1];
  const done: Rebuilt = { streams: 0, events: 0, elsewhere: 0, damaged: [], next: more ? opaque([more.id]) : null };
  for (const stream of streams) {
    try {
      const events = await rebuildAnywhere(context, stream);
      done[events === undefined ? 'elsewhere' : 'streams']++;
      done.events += events ?? 0;
    } catch (error) {
      if (!isRefusal(error, 'damaged')) throw error;
      done.damaged.push(`${stream.kind} ${stream.name ?? stream.id}: ${error.message}`);
    }
  }
  return done;
}
