import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { MusterClient } from '../../../dist/libs/client/src/index.js';
import { SHARDS } from '../../../dist/libs/log/src/index.js';
import { freshProcess, type FreshProcess } from '../machine/fresh-process.js';
import { startNats } from '../machine/nats.js';
import { retried } from '../machine/programs.js';
import { newDatabase } from '../muster/database.js';
import { relayTeam, requireSettled, TOKEN } from '../muster/relay.js';
import type * as Served from '../muster/served.js';
import { medians, table, timed, type Section } from '../section.js';
import { randomText, requireTurns } from '../workload.js';

const NODES = ['one', 'two', 'three'];
const TEAMS = Array.from({ length: 32 }, (_, at) => `team-${at}`);

/** Between a team's chains, so that the figures show the outage and not a queue for the CPU. */
const PAUSE = 200;
const RETRY = 50;

interface Node {
  process: FreshProcess<typeof Served>;
  client: MusterClient;
}

class Cluster implements AsyncDisposable {
  private readonly nodes = new Map<string, Node>();

  constructor(private readonly env: Record<string, string>) {}

  /** The node that has been up longest, which takes the load. */
  get entry(): Node {
    return [...this.nodes.values()][0] as Node;
  }

  async start(name: string): Promise<void> {
    const process = freshProcess<typeof Served>(import.meta.resolve('../muster/served.js'));
    const url = await process.call('start', { ...this.env, MUSTER_NODE: name });
    this.nodes.set(name, { process, client: new MusterClient({ url, token: TOKEN, retries: 0 }) });
  }

  async stop(name: string, signal: NodeJS.Signals): Promise<void> {
    const node = this.nodes.get(name);
    this.nodes.delete(name);
    await node?.process.stop(signal);
  }

  /** Waits until each node holds its share, so that stopping any of them strands teams. */
  balanced(): Promise<void> {
    return retried(async () => {
      const held = await Promise.all([...this.nodes.values()].map(({ process }) => process.call('shards')));
      const isEven = held.reduce((a, b) => a + b) === SHARDS && Math.max(...held) - Math.min(...held) <= held.length;
      if (!isEven) throw new Error(`The nodes did not share out the ${SHARDS} shards: they hold ${held.join(', ')}.`);
    }, 200);
  }

  /** Runs one chain as a careful client does: any request that fails is sent again, with the same key. */
  async chain(team: string): Promise<void> {
    const [text, key] = [randomText(), randomUUID()];
    const { chain } = await retried(() => this.entry.client.call('message.post', { team, text }, { key }), RETRY);
    const ended = await retried(async () => {
      const view = await this.entry.client.call('chain.get', { team, chain, wait: 1 });
      if (view.status === 'running') throw new Error(`Chain ${chain} of ${team} never ended.`);
      return view;
    }, RETRY);
    requireSettled(ended);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const name of [...this.nodes.keys()]) await this.stop(name, 'SIGKILL');
  }
}

/** Keeps every team working through `upset`, and gives the time of each chain. Each team begins one more after it. */
async function chainsDuring(cluster: Cluster, upset: () => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  let isOver = false;
  const work = async (team: string, at: number): Promise<void> => {
    await delay((PAUSE * at) / TEAMS.length);
    for (let isLast = false; !isLast; await delay(PAUSE)) {
      isLast = isOver;
      times.push(await timed(() => cluster.chain(team)));
    }
  };
  const upsetting = delay(2 * PAUSE)
    .then(upset)
    .finally(() => (isOver = true));
  await Promise.all([upsetting, ...TEAMS.map(work)]);
  return times;
}

async function measure(seconds: number): Promise<Record<'calm' | 'rolling' | 'killed', number>> {
  await using database = await newDatabase('postgres');
  await using nats = await startNats();
  await using cluster = new Cluster({ ...database.env, MUSTER_NATS_URL: nats.url });
  for (const name of NODES) await cluster.start(name);
  await cluster.balanced();
  for (const team of TEAMS) await retried(() => cluster.entry.client.call('team.apply', relayTeam(team)));

  let chains = 0;
  const longestChain = async (upset: () => Promise<unknown>): Promise<number> => {
    const times = await chainsDuring(cluster, upset);
    chains += times.length;
    return Math.max(...times) / 1000;
  };
  await longestChain(() => delay(seconds * 1000));
  const calm = await longestChain(() => delay(seconds * 1000));
  const rolling = await longestChain(async () => {
    for (const name of NODES) {
      await cluster.stop(name, 'SIGTERM');
      await cluster.start(name);
      await cluster.balanced();
    }
  });
  const killed = await longestChain(() => cluster.stop('three', 'SIGKILL'));
  requireTurns(await cluster.entry.process.call('turns'), chains);
  return { calm, rolling, killed };
}

export const failover: Section = {
  title: 'Failover',
  async run({ repeats, duration }) {
    const results = await medians(['cluster'], repeats, () => measure(duration));
    return table(
      [`${NODES.length} nodes, ${TEAMS.length} working teams`, 'longest chain, s'],
      results.flatMap(([, { calm, rolling, killed }]) => [
        ['undisturbed', calm],
        ['each node restarted in turn (SIGTERM)', rolling],
        ['one node killed (SIGKILL)', killed],
      ]),
    );
  },
};
