import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { MissionView, MusterClient, WireEvent } from '#lib/client';
import { confirm } from '../confirming.js';
import type { Session } from '../connection.js';
import { askAbout } from '../conversation/asking.js';
import { messageText, Narrator } from '../conversation/narrator.js';
import { Failure } from '../failure.js';
import { download, filesOf } from '../files/fetching.js';
import { indented, oneLine, paint, print, safe, wantsJson } from '../output.js';
import { outcomeText } from './status.js';

export interface FollowOptions {
  out?: string;
  verbose?: boolean;
}

const WORKSPACE = '_workspace';

/** The phases, the runtime's notices, and what is said to the person. */
function tell(event: WireEvent, members: Set<string>): void {
  if (event.type === 'mission.entered' && event.data.phase !== 'ended') print(paint('bold', event.data.phase));
  if (event.type === 'mission.cast' && event.data.role !== 'lead') members.add(event.data.name);
  if (event.type === 'attention.requested' && event.data.reason === 'mentioned') print(`  ${oneLine(event.data.text)}`);
  if (event.type !== 'message.posted') return;
  const { author, text, notice, turn } = event.data;
  if (notice && !text.startsWith('The mission has ended')) print(`  ${indented(safe(text).trimEnd(), 4)}`);
  if (turn !== undefined && !members.has(author)) print(messageText(event.data));
}

/** Puts to the person at the terminal what the mission waits for. False if that is nothing new, or nobody is there. */
async function ask(client: MusterClient, view: MissionView, asked: Set<number>, signal: AbortSignal): Promise<boolean> {
  const { team, question } = view;
  if (!process.stdin.isTTY) return false;
  const gate = (await client.call('approval.list', { team })).items.find(({ id }) => !asked.has(id));
  if (gate) {
    asked.add(gate.id);
    await askAbout(client, team, gate.id, signal);
  } else if (question) {
    const go_on = await confirm(oneLine(question), 'Go on?').then(
      () => true,
      (error: unknown) => (error instanceof Failure ? false : Promise.reject(error as Error)),
    );
    await client.call('mission.answer', { team, go_on });
  }
  return gate !== undefined || question !== undefined;
}

/** An earlier workspace in that folder is kept under a timestamp. */
async function save(client: MusterClient, team: string, out: string): Promise<void> {
  const paths = (await filesOf(client, team, WORKSPACE)).map(({ path }) => path);
  const stamp = new Date().toISOString().replace(/[-:.]/g, '');
  await rename(join(out, WORKSPACE), join(out, `${WORKSPACE}_${stamp}`)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  await download(client, team, paths, out);
}

/**
 * Shows a mission until it ends or waits for a person who is not here, and exits with 0 only if it is done. Ctrl-C
 * stops a mission that the command began, and otherwise only the watching.
 */
export async function follow(
  session: Session,
  team: string,
  { out, verbose, isMine, from }: FollowOptions & { isMine?: boolean; from?: number },
  interrupted: AbortSignal,
): Promise<void> {
  const { client } = session;

  const isQuiet = wantsJson(session.command);
  const narrator = verbose && !isQuiet ? new Narrator(0) : undefined;
  let view = await client.call('mission.get', { team });
  const members = new Set(view.members.flatMap(({ name, role }) => (role === 'lead' ? [] : name)));
  const asked = new Set<number>();

  for (let after = from ?? view.since, stopped = false; ;) {
    if (interrupted.aborted && !stopped) {
      if (!isMine) break;
      stopped = true;
      // It may be ending by itself just now.
      await client.call('mission.stop', { team }).catch(() => undefined);
    }
    const wait = view.status === 'running' || stopped ? 1 : 0;
    const { items, next } = await client.call('event.list', { team, after, limit: 500, wait });
    after = items.at(-1)?.seq ?? after;
    for (const event of isQuiet ? [] : (items as WireEvent[])) {
      if (narrator) narrator.tell(event);
      else tell(event, members);
    }
    if (next !== null) continue;
    if (view.phase === 'ended') break;
    const mayHaveTurned = ({ type }: { type: string }): boolean =>
      type === 'mission.ended' || type === 'mission.clocked';
    if (view.status === 'running' && items.length > 0 && !items.some(mayHaveTurned)) continue;
    const wasWaiting = view.status === 'waiting';
    view = await client.call('mission.get', { team });
    if (!wasWaiting || view.status !== 'waiting' || stopped) continue;
    narrator?.screen.wipe();
    if (!(await ask(client, view, asked, interrupted))) break;
    view = await client.call('mission.get', { team });
  }

  narrator?.screen.wipe();
  view = await client.call('mission.get', { team });
  const saved = view.phase === 'ended' ? out : undefined;
  if (saved !== undefined) await save(client, team, saved);
  process.exitCode = view.status === 'done' ? 0 : 1;
  session.show(view, () => `\n${outcomeText(view, saved)}`);
}
