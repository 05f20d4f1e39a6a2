import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { startPostgres } from '../machine/postgres.js';
import { turnOutput } from '../workload.js';
import type { System } from './index.js';

/** A node for each turn. A thread for each chain, which keeps only the latest message, spares it reading any history. */
export async function open(): Promise<System> {
  const postgres = await startPostgres();
  const checkpointer = PostgresSaver.fromConnString(postgres.url);
  await checkpointer.setup();
  const graph = new StateGraph(Annotation.Root({ state: Annotation<string>, message: Annotation<string> }))
    .addSequence({ a: turnOutput, b: turnOutput, c: turnOutput })
    .addEdge(START, 'a')
    .addEdge('c', END)
    .compile({ checkpointer });
  const empty = await postgres.bytes();
  let chains = 0;
  return {
    chain: (team, message) =>
      graph.invoke({ message }, { configurable: { thread_id: `${team}/${++chains}` }, durability: 'sync' }),
    stored: async () => ({
      turns: await postgres.number("SELECT count(*) FROM checkpoint_blobs WHERE channel = 'state'"),
      bytes: (await postgres.bytes()) - empty,
    }),
    async [Symbol.asyncDispose]() {
      await checkpointer.end();
      await postgres[Symbol.asyncDispose]();
    },
  };
}
