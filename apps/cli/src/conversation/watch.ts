import type { ChainView, MusterClient, PostMessage, WireEvent } from '#lib/client';
import type { Session } from '../connection.js';
import { jsonText, oneLine, print, quoted, wantsJson } from '../output.js';
import { whenInterrupted } from '../signals.js';
import { askAbout } from './asking.js';
import { Narrator } from './narrator.js';

interface Watched {
  team: string;
  chain: number;
  /** Events up to this one are not shown. */
  from?: number;
  /** Whether Ctrl-C stops the chain, or only the watching. */
  isMine?: boolean;
  /** It is a conversation with one bot, and is told as such. */
  withOneBot?: boolean;
  /** Stops at the end of the first turn, though the chain may await more. */
  oneTurn?: boolean;
}

/** Posts a message and watches its chain, which Ctrl-C stops. */
export async function converse(session: Session, message: PostMessage): Promise<void> {
  const interrupted = whenInterrupted();
  const { chain } = await session.client.call('message.post', message);
  await watch(session, { team: message.team, chain, isMine: true }, interrupted);
}

/** Shows a chain until it ends or waits for a person who is not here, and sets the exit code by how it stands. */
export async function watch(session: Session, watched: Watched, interrupted = whenInterrupted()): Promise<void> {
  const { client } = session;
  const { team, chain, from = 0 } = watched;
  // A number that is no chain is refused here, and would otherwise be waited for.
  await client.call('chain.get', { team, chain });

  const narrator = wantsJson(session.command) ? undefined : new Narrator(from, watched.withOneBot);
  const seen = await follow(client, watched, narrator, interrupted).finally(() => narrator?.screen.wipe());

  const view = await client.call('chain.get', { team, chain });
  if (watched.withOneBot) await client.call('thread.read', { team, thread: seen.thread });
  process.exitCode = view.status === 'settled' ? 0 : 1;
  const needs = view.status === 'waiting' ? await needsOf(client, team, seen) : [];
  if (!narrator) {
    const { thread, messages, gates } = seen;
    return print(jsonText({ team, thread, ...view, approvals: [...gates.keys()], messages }, 2));
  }
  if (needs.length > 0) print(`\n${needs.join('\n')}`);
  narrator.conclude(view);
  narrator.screen.wipe();
}

/** What the events of a chain have said so far. */
class Seen {
  thread = '';
  ended = false;
  turnsEnded = 0;
  /** The last event of the chain. */
  seq = 0;
  readonly messages: object[] = [];
  /** The turn that each open gate holds. */
  readonly gates = new Map<number, number>();

  add({ seq, type, data }: WireEvent): void {
    this.seq = seq;
    if (type === 'turn.ended') this.turnsEnded++;
    if (type === 'chain.started') this.thread = data.thread;
    if (type === 'chain.ended') this.ended = true;
    if (type === 'approval.requested') this.gates.set(seq, data.turn);
    if (type === 'approval.decided') this.gates.delete(data.approval);
    if (type === 'turn.ended') for (const [id, turn] of this.gates) if (turn === data.turn) this.gates.delete(id);
    if (type === 'message.posted') {
      const { author, text, notice, scripted } = data;
      this.messages.push({ id: seq, author, text, notice, scripted });
    }
  }
}

/** Asks for page after page rather than for a stream, because no event says that a chain has come to wait. */
export async function follow(
  client: MusterClient,
  { team, chain, isMine, oneTurn }: Watched,
  narrator: Narrator | undefined,
  signal: AbortSignal,
): Promise<Seen> {
  const seen = new Seen();
  const asked = new Set<number>();
  const cursor = { after: chain - 1, tokens_after: narrator && process.stdout.isTTY ? 0 : undefined };
  let status: ChainView['status'] = 'running';
  for (let stopped = false; !seen.ended;) {
    if (signal.aborted && !stopped) {
      if (!isMine) break;
      stopped = true;
      await stop(client, team, chain);
    }
    const wait: number = status === 'waiting' ? 0 : 1;
    const { items, next, tokens = [] } = await client.call('event.list', { team, ...cursor, limit: 500, wait });
    cursor.after = items.at(-1)?.seq ?? cursor.after;
    cursor.tokens_after = tokens.at(-1)?.id ?? cursor.tokens_after;
    const events = (items as WireEvent[]).filter((event) => event.chain === chain);
    for (const event of events) {
      seen.add(event);
      narrator?.tell(event);
    }
    for (const token of tokens) narrator?.hear(token);
    if (oneTurn && seen.turnsEnded > 0) break;
    if (next !== null || seen.ended || tokens.some((token) => token.chain === chain && seen.gates.size === 0)) continue;

    const gate = process.stdin.isTTY ? [...seen.gates.keys()].find((id) => !asked.has(id)) : undefined;
    if (gate !== undefined) {
      asked.add(gate);
      narrator?.screen.wipe();
      await askAbout(client, team, gate, signal);
    } else if (status === 'waiting' && events.length === 0 && !signal.aborted) break;
    ({ status } = await client.call('chain.get', { team, chain }));
  }
  return seen;
}

/** The chain may have ended by itself in the meantime. */
async function stop(client: MusterClient, team: string, chain: number): Promise<void> {
  await client.call('chain.stop', { team, chain }).catch(async (error: unknown) => {
    const { status } = await client.call('chain.get', { team, chain });
    if (status === 'running' || status === 'waiting') throw error;
  });
}

/** What a person must do for a waiting chain to go on. */
export async function needsOf(client: MusterClient, team: string, { gates }: Seen): Promise<string[]> {
  const { paused, members, needs } = await client.call('team.get', { team });
  const name = quoted(team);
  return [
    ...[...gates.keys()].map((id) => `It waits for your decision: muster approval allow ${name} ${id} (or deny)`),
    ...(paused ? [`The team is paused: muster team resume ${name}`] : []),
    ...members
      .filter((member) => !paused && member.status === 'paused')
      .map((member) => `${oneLine(member.name)} is paused: muster agent resume ${name} ${quoted(member.name)}`),
    ...needs.filter((need) => need.reason === 'budget').map((need) => oneLine(need.text)),
    ...needs.flatMap(({ reason, text, agent }) =>
      reason === 'screen'
        ? `${oneLine(text)} Take over in the console, or: muster screen take-over ${quoted(`${team}/${agent}`)}`
        : [],
    ),
  ];
}
