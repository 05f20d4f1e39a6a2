import { setTimeout as delay } from 'node:timers/promises';
import type { OutputOf } from '#lib/api';
import { MusterError, randomKey, type MusterClient, type RemoteTurn } from '#lib/client';
import type { Message } from '#lib/models';
import type { Session } from '../connection.js';
import { Failure } from '../failure.js';
import { oneLine, tell, warn } from '../output.js';
import { whenInterrupted } from '../signals.js';
import { runCommand, type Outcome } from './running.js';

export interface AttachOptions {
  input: 'prompt' | 'text' | 'json';
  once?: true;
}

interface Seat {
  team: string;
  agent: string;
}

/** A sixth of a lease. It is also how soon a command is ended after its turn was stopped. */
const HEARTBEAT = 5000;
const POLL_SECONDS = 30;
const RETRY = 1000;

function isRefused(error: unknown, ...codes: string[]): boolean {
  return error instanceof MusterError && codes.includes(error.code);
}

/** A turn that is offered again also shows what its earlier holder did, so that the command need not do it twice. */
function inputFor(turn: RemoteTurn, form: AttachOptions['input'], problem: string | undefined): string {
  if (form === 'json') return `${JSON.stringify({ ...turn, problem })}\n`;
  const said = (turn.messages as Message[]).flatMap(({ content }) =>
    typeof content === 'string'
      ? content
      : content.flatMap((part) =>
          part.type === 'text' ? part.text : part.type === 'file' ? [] : JSON.stringify(part),
        ),
  );
  const parts = form === 'text' ? turn.wakes.map(({ text }) => text) : [turn.system, ...said];
  return `${[...parts, ...(problem ? [`[muster] ${problem}`] : [])].join('\n\n')}\n`;
}

/** Outlasts a restart of the server. Every attempt has the same key, so the change is made once. */
async function persist<T>(attempt: (key: string) => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let [key, warned] = [randomKey(), false]; ; warned = true) {
    try {
      return await attempt(key);
    } catch (error) {
      if (!isRefused(error, 'unavailable', 'overloaded')) throw error;
      if (!warned) warn(oneLine(`${(error as Error).message} Trying again.`));
      await delay(RETRY, undefined, { signal });
    }
  }
}

/** The command must not get the token that this one runs with, unless that is already the member's own. */
async function lendToken(client: MusterClient, seat: Seat): Promise<{ id?: string; token: string | undefined }> {
  return client.call('token.create', { name: 'attach', role: 'agent', ...seat }).catch((error: unknown) => {
    if (!isRefused(error, 'forbidden')) throw error;
    return { token: process.env.MUSTER_TOKEN?.trim() };
  });
}

export async function attach(session: Session, seat: Seat, command: string[], options: AttachOptions): Promise<void> {
  const { client } = session;
  if (!session.url()) throw new Failure('No server is running. Start one: muster serve');
  const hungUp = new AbortController();
  const leaving = AbortSignal.any([whenInterrupted(), hungUp.signal]);
  // The command has a session of its own, so it would outlive a terminal that is closed.
  process.on('SIGHUP', () => hungUp.abort());
  const { id, token } = await lendToken(client, seat);

  async function serve(turn: RemoteTurn): Promise<string> {
    const held = { ...seat, turn: turn.turn, lease: turn.lease };
    const lost = new AbortController();
    const signal = AbortSignal.any([leaving, lost.signal]);
    const beating = setInterval(() => {
      client
        .call('turn.heartbeat', held)
        .catch((error: unknown) => isRefused(error, 'unavailable', 'overloaded') || lost.abort());
    }, HEARTBEAT);
    const env = {
      // The others hold tokens, keys and the database's password.
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^MUSTER_(?!URL$)/.test(name))),
      MUSTER_MCP_URL: `${session.url()?.replace(/\/$/, '')}/mcp?turn=${turn.turn}&lease=${turn.lease}`,
      MUSTER_MCP_TOKEN: token,
      MUSTER_TEAM: turn.team,
      MUSTER_AGENT: turn.agent,
    };
    const end = (outcome: Outcome): Promise<OutputOf<'turn.end'>> =>
      persist((key) => client.call('turn.end', { ...held, ...outcome }, { key, signal }), signal);
    try {
      for (let problem: string | undefined; ;) {
        let outcome = await runCommand(command, inputFor(turn, options.input, problem), env, signal);
        signal.throwIfAborted();
        const ending = await end(outcome).catch((error: unknown) => {
          // As JSON, control characters take six times their size.
          if (!isRefused(error, 'over_limit')) throw error;
          outcome = { error: `The command printed more than the server takes. ${(error as Error).message}` };
          return end(outcome);
        });
        if (ending.ended) return 'error' in outcome ? `failed. ${outcome.error}` : (ending.problem ?? 'done');
        problem = ending.problem;
      }
    } catch (error) {
      if (lost.signal.aborted || isRefused(error, 'conflict')) return 'ended before the command did';
      throw error;
    } finally {
      clearInterval(beating);
    }
  }

  try {
    const signal = leaving;
    for (let wait = 0; ; wait = POLL_SECONDS) {
      const { turn } = await persist(() => client.call('turn.take', { ...seat, wait }, { signal }), signal);
      if (wait === 0) tell(`Attached as ${seat.agent} in ${seat.team}. Ctrl-C leaves.`);
      if (!turn) continue;
      tell(`Turn ${turn.turn}: ${await serve(turn)}`);
      if (options.once) return;
    }
  } catch (error) {
    if (!leaving.aborted) throw error;
  } finally {
    if (id)
      await client
        .call('token.revoke', { id })
        .catch(() => warn(`Revoke the command's token: muster token revoke ${id}`));
  }
}
