import { setTimeout as delay } from 'node:timers/promises';
import type { ErrandContext } from '#lib/agent';
import { isRetryable, parseDuration, type PeerRun } from '#lib/api';
import { digest } from '#lib/log';
import { known, Refusal } from '#lib/rules';
import { SettingError, type Environment } from '#lib/settings';
import type { PeerReply, PeerTurn } from '#lib/team';
import { accountSenders } from '../access/urls.js';
import { Feature } from '../feature.js';
import type { A2aClient, Outgoing } from './a2a-client.js';
import { PeerAdmission } from './admission.js';
import { Directory, type Peer } from './directory.js';
import { hasEnded } from './runs.js';

const ANSWER_TIME = 60_000;
const CANCEL_TIME = 3000;
const [SHORTEST_PAUSE, LONGEST_PAUSE] = [50, 5000];

/** A tenth of the time that has passed, so that a quick answer is seen quickly and a long run is asked about rarely. */
function pause(since: number, signal: AbortSignal, end = Infinity): Promise<void> {
  const now = performance.now();
  const length = Math.min(Math.max((now - since) / 10, SHORTEST_PAUSE), LONGEST_PAUSE, Math.max(0, end - now));
  return delay(length, undefined, { signal }).catch(() => undefined);
}

function shortlyAfter(signal: AbortSignal): AbortSignal {
  signal.throwIfAborted();
  const later = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => later.abort(), CANCEL_TIME).unref());
  return later.signal;
}

function patienceFrom({ MUSTER_PEER_PATIENCE: given }: Environment): number {
  const patience = parseDuration(given || '2m');
  if (Number.isNaN(patience))
    throw new SettingError(`MUSTER_PEER_PATIENCE takes a duration such as 10m, not "${given}".`);
  return patience;
}

/** An ID that is the same whenever the same thing is meant, and tells the peer nothing. */
export function idAt(peer: Peer, ...meaning: string[]): string {
  return digest(JSON.stringify([peer.id, ...meaning]));
}

export class Peers extends Feature {
  readonly directory = new Directory(this.parts.store, this.parts.options.secret);
  readonly admission = new PeerAdmission(this.parts);
  private readonly senderFor = accountSenders(ANSWER_TIME, this.parts.models.guard);
  /** How long a peer may stay unreachable before a turn that waits for it fails. */
  private readonly patience = patienceFrom(this.parts.options.env);

  async names(account: string): Promise<string[]> {
    return (await this.directory.of(account)).map(({ name }) => name);
  }

  async clientFor(peer: Peer, signal: AbortSignal): Promise<A2aClient> {
    const { A2aClient } = await import('./a2a-client.js');

    return new A2aClient({ ...peer, key: this.directory.keyOf(peer) }, this.senderFor(peer.account), signal);
  }

  /** Asks about a run until it has ended or `wait` is over. Meanwhile the peer may be away for the length of the patience. */
  async follow(client: A2aClient, run: string, wait: number, signal: AbortSignal): Promise<PeerRun> {
    const since = performance.now();
    for (const end = since + wait; ; await pause(since, signal, end)) {
      const found = await this.persist(() => client.status(run), signal, end);
      if (hasEnded(found) || signal.aborted || performance.now() >= end) return found;
    }
  }

  /**
   * After a restart or a hand-over it is called again with the same `key`, and then joins the run that it began.
   * `signal` also fires when this node lets go of the team. The run is unwanted only once `isWithdrawn()`.
   */
  async takeTurn(turn: PeerTurn, context: ErrandContext & { isWithdrawn(): boolean }): Promise<PeerReply> {
    const { host, key, signal } = context;
    const peer = await this.directory.require(host.stream.account, turn.peer);
    const lines = turn.messages.map(({ author, text }) => JSON.stringify({ from: author, text }));
    const message = {
      id: idAt(peer, key),
      context: idAt(peer, host.stream.id, turn.conversation),
      text: [turn.instruction, ...lines].join('\n'),
      depth: turn.depth,
    };
    const { status, text } = await this.runOnce(peer, message, signal).catch(async (error: unknown) => {
      if (context.isWithdrawn()) await this.withdraw(peer, message.id);
      throw error;
    });
    if (status === 'answered' || status === 'input_required') return { text };
    throw new Error(
      `The run at the peer ${peer.name} ${status === 'stopped' ? 'was stopped' : 'failed'}. ${text}`.trim(),
    );
  }

  private async runOnce(peer: Peer, message: Outgoing, signal: AbortSignal): Promise<PeerRun> {
    let run = await this.directory.runOf(message.id);
    if (run === undefined) {
      // An answer that is on its way names the run, without which it could be neither joined nor stopped.
      const client = await this.clientFor(peer, shortlyAfter(signal));
      const started = await this.persist(() => client.start(message), signal);
      if (started.run !== undefined) await this.directory.noteRun(message.id, started.run, this.parts.clock.now());
      if (hasEnded(started)) return started;
      run = known(started.run, 'run');
    }
    const ended = await this.follow(await this.clientFor(peer, signal), run, Infinity, signal);
    signal.throwIfAborted();
    return ended;
  }

  private async withdraw(peer: Peer, message: string): Promise<void> {
    try {
      const run = await this.directory.runOf(message);
      if (run !== undefined) await (await this.clientFor(peer, AbortSignal.timeout(CANCEL_TIME))).stop(run);
    } catch (error) {
      this.parts.logger.warn({ err: error }, 'A run that nobody waits for could not be stopped at its peer.');
    }
  }

  private async persist<T>(attempt: () => Promise<T>, signal: AbortSignal, latest = Infinity): Promise<T> {
    const since = performance.now();
    for (const end = Math.min(since + this.patience, latest); ;) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Refusal && isRetryable(error.code)) || performance.now() >= end) throw error;
        await pause(since, signal, end);
        if (signal.aborted) throw error;
      }
    }
  }
}
