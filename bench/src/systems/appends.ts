import {
  encode,
  GroupCommit,
  headOf,
  openStore,
  origin,
  sealLines,
  streamFor,
  type Head,
} from '../../../dist/libs/log/src/index.js';
import { newDatabase, type StoreKind } from '../muster/database.js';
import { storedBytes } from '../muster/node.js';
import { AGENTS, turnOutput } from '../workload.js';
import type { System } from './index.js';

/** What the log alone allows: one hashed event a turn, in shared commits, with no rules, prompts or read models. */
export async function open(kind: StoreKind): Promise<System> {
  const database = await newDatabase(kind);
  const store = await openStore(database.store);
  const commits = new GroupCommit(store);
  const heads = new Map<string, Head>();
  const empty = await storedBytes(store);

  async function turn(team: string, actor: string): Promise<void> {
    const stream = streamFor('team', 'bench', team);
    const head = heads.get(team) ?? origin(stream.id);
    const event = { seq: head.seq + 1, type: 'turn', time: Date.now(), cause: null, actor, chain: null };
    const commit = sealLines(head, [encode({ ...event, data: turnOutput() })]);
    const outcome = await new Promise((settle) => commits.request({ take: () => ({ stream, commit }), settle }));
    if (outcome !== 'durable') throw new Error('An append failed.', { cause: outcome });
    heads.set(team, headOf(commit));
  }

  return {
    async chain(team) {
      for (const agent of AGENTS) await turn(team, agent);
    },
    async stored() {
      const [row] = await store.sql<{ turns: number }>`SELECT count(*) AS turns FROM commits`;
      return { turns: Number(row?.turns), bytes: (await storedBytes(store)) - empty };
    },
    async [Symbol.asyncDispose]() {
      await store.close();
      await database[Symbol.asyncDispose]();
    },
  };
}
