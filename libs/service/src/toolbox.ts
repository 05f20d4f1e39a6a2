import { ACCOUNT, type ToolInputs } from '#lib/account';
import type { Cluster } from '#lib/cluster';
import { streamFor, type StreamRef } from '#lib/log';
import { isServiceCallEvent, readServiceTools } from '#lib/projections';
import type { LogEvent } from '#lib/rules';
import type { Runtime } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { OutsideTool, Tool } from '#lib/tools';
import { Recent } from './recent.js';
import { freshKey, submitTo } from './submission.js';

/** The hint that some account's service tools have changed. */
const TOOLS_CHANGED = 'tools';

/** How long a node goes on with what it has read, should it miss the hint. */
const TRUST = 2000;

/** For what follows from the accounts' tools. */
export function recentTools<T>(cluster: Cluster): Recent<T> {
  const recent = new Recent<T>(TRUST);
  cluster.hints.on(TOOLS_CHANGED, () => recent.forgetAll());
  return recent;
}

export type OfferedTools = (account: string) => Promise<readonly Tool[]>;

export function accountStream(account: string): StreamRef {
  return streamFor(ACCOUNT.kind, account, ACCOUNT.name);
}

/** This node's next model call sees the change, wherever the account's stream is. */
export async function changeTools<Type extends keyof ToolInputs>(
  cluster: Cluster,
  { account, actor }: { account: string; actor: string },
  type: Type,
  data: ToolInputs[Type],
): Promise<void> {
  const input = { type, data, actor, request: freshKey() };
  await submitTo(cluster, accountStream(account), input);
  cluster.hints.emit(TOOLS_CHANGED);
}

export function callsWaitingIn(account: string): string {
  return `calls ${account}`;
}

/** Tells all nodes at once when a service's tool has changed, or a call is waiting for one. */
export function hintAtServices(runtime: Runtime, cluster: Cluster): void {
  const isOffered = (event: LogEvent): boolean =>
    event.type === 'call.started' && isServiceCallEvent(event as TeamEvent);
  runtime.subscribe(({ kind, account }, events) => {
    if (kind === ACCOUNT.kind && events.some(({ type }) => type.startsWith('tool.'))) cluster.hint(TOOLS_CHANGED);
    else if (events.some(isOffered)) cluster.hint(callsWaitingIn(account));
  });
}

/** The tools in code, and those that an account's services offer. Every model call asks for them, so they are kept. */
export function offeredTools(inCode: readonly OutsideTool[], runtime: Runtime, cluster: Cluster): OfferedTools {
  const kept = recentTools<readonly Tool[]>(cluster);
  const last = new Map<string, { tools: readonly Tool[]; fingerprint: string }>();

  async function read(account: string): Promise<readonly Tool[]> {
    await runtime.recovered(account, ACCOUNT.kind);
    const offered = await readServiceTools(runtime.facilities.store, accountStream(account).id, 'services');
    const fingerprint = offered.map(({ version, trusted }) => `${version} ${trusted}`).join();
    const known = last.get(account);
    if (known?.fingerprint === fingerprint) return known.tools;
    const own = offered.filter(({ name }) => !inCode.some((tool) => tool.name === name));
    const tools = [
      ...inCode,
      ...own.map(({ version, trusted, ...offer }) => ({ ...offer, service: version, gated: !trusted })),
    ];
    last.set(account, { tools, fingerprint });
    return tools;
  }

  return (account) => kept.get(account, () => read(account));
}
