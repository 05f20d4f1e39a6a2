import type { Point } from '#lib/api';
import { copyBlobs } from '#lib/files';
import { ACTIVE, encode, headOf, origin, sealLines, type Append, type StreamRef } from '#lib/log';
import { Refusal, type LogEvent, type Seq } from '#lib/rules';
import type { Runtime } from '#lib/runtime';
import { teamRules } from '#lib/team';
import { blobsNamedBy } from './blobs.js';
import { eventsBetween, locate, restOfDecision, stateAt } from './log.js';
import { takeSnapshots } from './rebuild.js';
import { StoredLog } from './stored-log.js';

/** A team whose log is about to be written other than by its host, and who asks for that. */
export interface Target {
  stream: StreamRef;
  name: string;
  actor: string;
}

/** To read one event is to read its whole commit. */
const EVENTS_PER_COMMIT = 64;

/** A request's key was for the other team. Kept, it would answer the same request to the fork from the past. */
function withoutKey(event: LogEvent): LogEvent {
  return event.input?.request ? { ...event, input: { rules: event.input.rules } } : event;
}

/**
 * Copies the source's log up to a point under a hash chain of its own, and ends it with the fork itself. The copy is
 * made out of sight, and one statement puts it in place. Gives the last event that was copied.
 */
export async function fork(
  runtime: Runtime,
  source: StoredLog,
  point: Point | undefined,
  target: Target,
): Promise<Seq> {
  const { store, clock } = runtime.facilities;
  const { stream, name, actor } = target;
  const requireUnused = async (): Promise<void> => {
    if ((await (await StoredLog.open(store, stream.id)).last()) === 0) return;
    throw new Refusal('conflict', `There is or was a team ${JSON.stringify(name)}. Give the fork a name of its own.`);
  };
  await requireUnused();
  const { seq } = await locate(source, point);
  const at = seq + (await restOfDecision(source, seq)).length;
  const team = await stateAt(source, teamRules, at);
  if (team.born === 0) throw new Refusal('invalid', `There was no team to fork at event ${at}.`);
  const data = { name, from: team.settings.name, at };
  const forking = teamRules.decide(team, { type: 'team.forked', actor, data }, clock.now());

  const staged = { ...stream, id: `${stream.id}/staged` };
  let head = origin(stream.id);
  const blobs = new Set<string>();
  const stage = async (events: LogEvent[]): Promise<void> => {
    const appends: Append[] = [];
    for (let first = 0; first < events.length; first += EVENTS_PER_COMMIT) {
      const commit = sealLines(
        head,
        events
          .slice(first, first + EVENTS_PER_COMMIT)
          .map(withoutKey)
          .map(encode),
      );
      appends.push({ stream: staged, commit });
      head = headOf(commit);
    }
    await store.append(appends);
    for (const digest of events.flatMap(blobsNamedBy)) blobs.add(digest);
  };
  await runtime.offline(stream, async () => {
    await requireUnused();
    const clear = (): Promise<unknown> => store.sql`DELETE FROM commits WHERE stream = ${staged.id}`;
    await clear();
    try {
      for await (const events of eventsBetween(source, 0, at)) await stage(events);
      await stage(forking);
      // Only those of the copied events: a later soul is not part of the fork's past.
      await copyBlobs(store, source.stream, stream.id, blobs);
      // Listed as due, so that a node names it even if this one dies before it can.
      await store.append([{ stream, listing: { name: null, due: ACTIVE } }]);
      await store.sql`UPDATE commits SET stream = ${stream.id} WHERE stream = ${staged.id}`;
    } finally {
      await clear();
    }
    await store.append([{ stream, listing: { name, due: ACTIVE } }]);
    await takeSnapshots(store, stream);
  });
  await (await runtime.host(stream)).projected();
  return at;
}
