import type { auditOperations, OutputOf } from '#lib/api';
import * as audit from '#lib/audit';
import { origin, type Head } from '#lib/log';
import type { TeamHost } from '#lib/projections';
import { Refusal } from '#lib/rules';
import { actorOf } from '../access/roles.js';
import { everyFeature } from '../feature.js';
import { noSuchTeam, teamStream, type RequestContext, type Handlers } from './context.js';
import { opaque, positionAfter } from './paging.js';
import { rebuildSome } from './rebuilding.js';

/** It reads the store itself, so any node can answer, also for a team that was deleted or is set aside as damaged. */
async function logOf(team: string, { parts, principal }: RequestContext): Promise<audit.StoredLog> {
  const log = await audit.StoredLog.open(parts.store, teamStream(principal.account, team).id);
  if ((await log.last()) === 0) throw noSuchTeam(team);
  return log;
}

function signerOf({ parts }: RequestContext): audit.Signer {
  return new audit.Signer(parts.options.secret);
}

/** These changes replace a log, so the log cannot be what remembers their idempotency keys. */
function once<T extends object>(caller: RequestContext, change: (actor: string) => Promise<T>): Promise<T> {
  const { parts, principal, request } = caller;
  const run = (): Promise<T> => change(actorOf(principal));
  return request ? (parts.storedAnswers.once(principal.account, request, parts.clock.now(), run) as Promise<T>) : run();
}

const PATIENCE = 10_000;

/**
 * Ends the deliveries and seats that tie the team to others, who would wait days for a log that is gone. One that does
 * not take its letter in time cannot hold up the erasure.
 */
async function tellOthers(host: TeamHost, actor: string, signal: AbortSignal): Promise<void> {
  const { visits, summonses } = host.state.deliveries;
  if (visits.size + summonses.size > 0) await host.submit({ type: 'work.stopped', actor, data: {} });
  const isTold = (): boolean => host.state.mail.outbox.length === 0;
  if (!isTold()) await host.until(isTold, PATIENCE, signal);
}

/** A team whose log is too damaged to load has no `host`, and so cannot give back the credit that it holds. */
export function eraseTeam(caller: RequestContext, name: string, host?: TeamHost): Promise<OutputOf<'team.erase'>> {
  const { parts, principal } = caller;
  const stream = teamStream(principal.account, name);
  return once(caller, async (actor) => {
    if (host?.state.seq === 0) throw noSuchTeam(name);
    if (host) {
      await tellOthers(host, actor, caller.signal);
      await parts.features.credits.settle(host);
    }
    const { events, hash } = await audit.erase(parts.runtime, { stream, name, actor });
    // The workspace goes last, once the programs that write to it have stopped.
    for (const feature of everyFeature(parts).reverse()) await feature.erased?.(stream, name);
    return { events, hash };
  });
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
    const [log, signer] = [await logOf(team, context), signerOf(context)];
    const start = [0, origin(log.stream).hash, 0, await log.last(), context.parts.clock.now(), ''] as const;
    const [seq, hash, blobs, through, began, seal] = positionAfter<[number, string, number, number, number, string]>(
      after,
      [...start],
    );
    // With a cursor of their own making, a reader could have a log signed as whole with its end left off.
    const sealed = (head: Head & { blobs: number }): string =>
      JSON.stringify([head.seq, head.hash, head.blobs, through, began]);
    if (after !== undefined && !signer.hasSigned(sealed({ seq, hash, blobs }), seal))
      throw new Refusal('invalid', 'after must be the "next" of an earlier page. Export again.');
    const { lines, next } = await audit.exportPage(log, { after: { seq, hash, blobs }, through, began }, signer);
    return {
      items: lines,
      next: next ? opaque([next.seq, next.hash, next.blobs, through, began, signer.sign(sealed(next))]) : null,
    };
  },

  'audit.fork': ({ team: name, from, at }, { caller, parts, host }) =>
    once(caller, async (actor) => {
      const source = await logOf(from, caller);
      return { team: name, at: await audit.fork(parts.runtime, source, at, { stream: host.stream, name, actor }) };
    }),

  'team.erase': ({ team }, { caller, host }) => eraseTeam(caller, team, host),

  async 'team.rebuild'({ team: name }, { parts, host }) {
    if (host.state.seq === 0) throw noSuchTeam(name);
    return { events: await audit.rebuild(parts.runtime, host.stream) };
  },
  'audit.rebuild': ({ after }, context) => rebuildSome(context, after),

  'backup.plan': (_, context) => audit.planBackup(context.parts.store, signerOf(context).publicKey),
  'backup.read': ({ table, after }, { parts }) => audit.readTable(parts.store, table, after),
  'backup.files': ({ after }, { parts }) => audit.readFiles(parts.features.workbench.workspaces.root, after),
};
