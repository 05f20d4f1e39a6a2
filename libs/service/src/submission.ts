import { randomUUID } from 'node:crypto';
import { NEVER, type Cluster } from '#lib/cluster';
import type { StreamRef } from '#lib/log';
import type { RequestKey } from '#lib/rules';
import type { Runtime } from '#lib/runtime';

/** An input on its way to the node that holds its stream. It may arrive twice, so it needs a key or a number. */
export interface Submission {
  stream: StreamRef;
  input: { type: string; data: unknown; actor: string; request?: RequestKey };
}

/** For an input whose caller gave no key. */
export function freshKey(): RequestKey {
  return { key: randomUUID(), digest: '' };
}

export function submitTo(cluster: Cluster, stream: StreamRef, input: Submission['input']): Promise<unknown> {
  return cluster.route(stream.shard, (): Submission => ({ stream, input }), NEVER);
}

export async function takeSubmission(runtime: Runtime, { stream, input }: Submission): Promise<object> {
  const host = await runtime.host<never, Record<string, unknown>, unknown>(stream);
  await host.submit(input);
  return {};
}
