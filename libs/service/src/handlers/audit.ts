import type { auditOperations } from '#lib/api';
import * as audit from '#lib/audit';
import { origin, type StreamRef } from '#lib/log';
import { isRefusal } from '#lib/rules';
import { noSuchTeam, teamStream, type AccountContext, type Handlers } from './context.js';
import { opaque, positionAfter } from './paging.js';

const STREAMS_PER_REBUILD = 20;

/** It reads the store itself, so any node can answer, also for a team that was deleted or is set aside as damaged. */
async function logOf(team: string, { parts, principal, signal }: AccountContext): Promise<audit.StoredLog> {
  const log = await audit.StoredLog.open(parts.store, teamStream(principal.account, team).id, signal);
  if ((await log.last()) === 0) throw noSuchTeam(team);
  return log;
}

function signerOf({ parts }: AccountContext): audit.Signer {
  return new audit.Signer(parts.options.secret);
}

export const auditHandlers: Handlers<typeof auditOperations> = {
  'audit.log': async (request, context) => audit.timeline(await logOf(request.team, context), request),
  'audit.show': async ({ team, at }, context) => audit.show(await logOf(team, context), at),
  'audit.diff': async ({ team, from, to }, context) => audit.diff(await logOf(team, context), from, to),
  'audit.why': async ({ team, seq }, context) => audit.why(await logOf(team, context), seq),
  'audit.prompt': async ({ team, seq }, context) => audit.rebuildPrompt(await logOf(team, context), seq),
  'audit.verify': async ({ team }, context) => audit.verifyStored(await logOf(team, context)),
  'audit.replay': async ({ team, set }, context) => audit.replayTeam(await logOf(team, context), set),
  'audit.key': (_, context) => Promise.resolve({ key: signerOf(context).publicKey }),

  async 'audit.export'({ team, after }, context) {
    const log = await logOf(team, context);
    const [seq, hash, through] = positionAfter(after, [0, origin(log.stream).hash, await log.last()]);
    const range = { after: { seq, hash }, through };
    const { lines, next } = await audit.exportPage(log, range, signerOf(context), context.parts.clock.now());
    return { items: lines, next: next ? opaque([next.seq, next.hash, through]) : null };
  },

  async 'audit.rebuild'({ team, after }, context) {
    const { store, runtime } = context.parts;
    const only = team === undefined ? null : (await logOf(team, context)).stream;
    const [last] = positionAfter(after, ['']);
    const streams = await store.sql<StreamRef & { name: string | null }>`
      SELECT id, kind, account, shard, name FROM streams WHERE id > ${last} AND id = coalesce(${only}, id)
      ORDER BY id LIMIT ${STREAMS_PER_REBUILD}`;
    const done = { streams: 0, events: 0, elsewhere: 0, damaged: [] as string[] };
    for (const { name, ...stream } of streams) {
      if (!runtime.facilities.ownership.holds(stream.shard)) {
        done.elsewhere++;
        continue;
      }
      try {
        done.events += await audit.rebuild(runtime, stream);
        done.streams++;
      } catch (error) {
        if (!isRefusal(error, 'damaged')) throw error;
        done.damaged.push(`${stream.kind} ${name ?? stream.id}: ${error.message}`);
      }
    }
    const more = streams[STREAMS_PER_REBUILD - 1];
    return { ...done, next: more ? opaque([more.id]) : null };
  },

  'backup.plan': (_, context) => audit.planBackup(context.parts.store, signerOf(context).publicKey),
  'backup.read': ({ table, after }, { parts }) => audit.readTable(parts.store, table, after),
};
