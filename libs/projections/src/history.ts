import type { Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import { lookUp as lookUpStored, nameOf, type Host, type Projection, type Range } from '#lib/runtime';
import {
  chatRead,
  conversationOf,
  fold,
  type Member,
  type Team,
  type TeamEvent,
  type TeamEvents,
  type TeamInputs,
} from '#lib/team';

export type TeamHost = Host<Team, TeamInputs, TeamEvents>;

export const chatOf = (thread: string): string => nameOf('chat', thread);
/** Chains that began close together share a name, so that the index does not take a row for each. */
const chainsNear = (chain: Seq | null): string => nameOf('chains', Math.floor((chain ?? 0) / 512));
const ENDS = nameOf('ends');
const ofAgent = (what: 'turns' | 'summary' | 'missed' | 'read', agent: string, thread: string): string =>
  nameOf(what, fold(agent), thread);

/** Indexes what is found in the log rather than kept in a team's state: chat, transcripts and ended chains. */
export const history: Projection<TeamEvent> = (event, rows) => {
  switch (event.type) {
    case 'message.posted':
    case 'message.carried':
      return rows.index(chatOf(event.data.thread), event.seq);
    case 'mention.recorded':
      if (event.data.outcome === 'no_edge')
        rows.index(ofAgent('missed', event.data.to, event.data.thread), event.data.message);
      return;
    case 'turn.ended':
      return rows.index(ofAgent('turns', event.data.agent, event.data.thread), event.seq);
    case 'transcript.compacted':
    case 'context.carried':
      return rows.index(ofAgent('summary', event.data.agent, event.data.thread), event.seq);
    case 'call.started': {
      const { tool, agent = '', thread = '', attempt } = event.data;
      if (tool === chatRead.name && attempt === 1) rows.index(ofAgent('read', agent, thread), event.seq);
      return;
    }
    case 'chain.ended':
      rows.index(ENDS, event.seq);
      return rows.index(chainsNear(event.chain), event.seq);
    default:
  }
};

/** What came before the team was born belongs to a deleted namesake. */
function lookUp(host: TeamHost, name: string, range: Range): Promise<Seq[]> {
  return host.lookUp(name, { ...range, after: Math.max(range.after ?? 0, host.state.born) });
}

async function find<Type extends keyof TeamEvents>(
  host: TeamHost,
  name: string,
  range: Range,
): Promise<TeamEvent<Type>[]> {
  return (await host.journal.at(await lookUp(host, name, range))) as TeamEvent<Type>[];
}

/** Where a thread's messages are in the log, oldest first. */
export function findMessages(host: TeamHost, thread: string, range: Range): Promise<Seq[]> {
  const conversation = conversationOf(thread);
  if (conversation !== 'bot' && conversation !== 'session') return lookUp(host, chatOf(thread), range);
  // A member sees nothing of an earlier one that had its name.
  const owner = host.state.members.get(thread.split('/')[1] ?? '');
  return owner
    ? lookUp(host, chatOf(thread), { ...range, after: Math.max(range.after ?? 0, owner.id) })
    : Promise.resolve([]);
}

export async function readChainEnd(host: TeamHost, chain: Seq): Promise<TeamEvent<'chain.ended'> | undefined> {
  return (await find<'chain.ended'>(host, chainsNear(chain), { after: chain })).find((event) => event.chain === chain);
}

/** Where the chains that have ended did so, latest first. */
export async function findLatestEnds(store: Store, stream: string, before: Seq, limit: number): Promise<Seq[]> {
  const range = { before: Math.min(before, Number.MAX_SAFE_INTEGER), limit, latest: true };
  return (await lookUpStored(store, stream, ENDS, range)).reverse();
}

/** Where the member's latest summary in a thread is, if it has one in the range, and the ends of its turns since. */
export async function findTranscript(
  store: Store,
  stream: string,
  member: Member,
  thread: string,
  before: Seq,
): Promise<Seq[]> {
  const find = (what: 'summary' | 'turns', range: Range): Promise<Seq[]> =>
    lookUpStored(store, stream, ofAgent(what, member.name, thread), { ...range, before });
  const summary = await find('summary', { after: member.id, latest: true, limit: 1 });
  return [...summary, ...(await find('turns', { after: summary[0] ?? member.id }))];
}

/** The messages that named the member and did not wake it, for want of an edge. */
export function readMissed(host: TeamHost, member: Member, thread: string, range: Range): Promise<Seq[]> {
  return host.lookUp(ofAgent('missed', member.name, thread), {
    ...range,
    after: Math.max(range.after ?? 0, member.id),
  });
}

/** For a member that is reading a thread's chat: when it did so before, or 0. */
export async function readLastRead(host: TeamHost, member: Member, thread: string): Promise<Seq> {
  const reads = await host.lookUp(ofAgent('read', member.name, thread), { after: member.id, latest: true, limit: 2 });
  return reads.at(-2) ?? 0;
}

/** The transcript entries of the member's ended turns in a thread, from its latest summary, or the context that it moved in with. */
export async function readEntries(host: TeamHost, member: Member, thread: string, before: Seq): Promise<Seq[]> {
  await host.projected();
  const seqs = await findTranscript(host.facilities.store, host.stream.id, member, thread, before);
  return entriesOf(await host.journal.at(seqs));
}

/** The entries that a member's ended turns and summaries, in the log's order, leave in its transcript. */
export function entriesOf(events: TeamEvent[]): Seq[] {
  const start = events.findLast(({ type }) => type !== 'turn.ended')?.seq;
  const entries = events.flatMap((event) => (event.type === 'turn.ended' ? event.data.entries : []));
  return start === undefined ? entries : [start, ...entries.filter((seq) => seq > start)];
}
