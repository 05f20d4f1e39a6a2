// Fills a store with one account, to be run with `freshProcess`.
import { hash } from 'node:crypto';
import type { InputOf } from '../../../../dist/libs/api/src/index.js';
import type { StoreLocation } from '../../../../dist/libs/log/src/index.js';
import { caughtUp, openMuster } from '../../muster/node.js';
import { WAIT, type Caller } from '../../muster/relay.js';
import { each, randomText } from '../../workload.js';

export interface Size {
  teams: number;
  /** This and the rest are of the one wide team. */
  members: number;
  threads: number;
}

/** All that is needed to name what is in the account. */
export interface Account extends Size {
  seed: string;
}

export const WIDE = 'wide';
/** The wide team's remote member, and the tool that a service offers to it. */
export const [OUTSIDER, SERVICE_TOOL] = ['outsider', 'look_up'];
export const SMALL_MEMBERS = ['editor', 'writer', 'checker'] as const;

const HAND_OVER = 'Hand this over.';

/** The name of the account's `at`th thing of a kind. Names are in no order, as people's are. */
export function named({ seed }: Account, kind: 'team' | 'member' | 'thread' | 'key', at: number): string {
  return `${hash('sha256', `${seed} ${kind} ${at}`).slice(0, 6)}-${kind}-${at}`.replace(/^\d/, 'n$&');
}

export function smallTeam(name: string): InputOf<'team.apply'> {
  const write = { tool: 'team_state_write', arguments: { key: 'draft', value: 'Ready.' } };
  return {
    name,
    model: 'scripted',
    agents: SMALL_MEMBERS.map((member) => ({ name: member, description: randomText(), approve: [write.tool] })),
    script: [
      { agent: 'editor', say: randomText() },
      { agent: 'writer', steps: [{ calls: [write] }] },
      { agent: 'checker', say: '@user Which of the two do you want?' },
    ],
  };
}

export function wideTeam(account: Account, description = ''): InputOf<'team.apply'> {
  // One place is the remote member's, and one is left for the cases that add a member.
  const names = Array.from({ length: account.members - 2 }, (_, at) => named(account, 'member', at));
  const profile = { description: 'Finds sources, checks them and sums them up.', soul: 'Be exact. '.repeat(100) };
  return {
    name: WIDE,
    description,
    model: 'scripted',
    // Months of history are written in a minute, and their cooldowns would have ended.
    limits: { cooldown: '1s' },
    budget: { daily_tokens: 1e12 },
    agents: [
      ...names.map((name) => ({ name, ...profile, tools: ['files'] })),
      { name: OUTSIDER, remote: true, tools: [SERVICE_TOOL] },
    ],
    script: names.flatMap((agent, at) => [
      { agent, from: 'user', contains: HAND_OVER, say: `@${names[(at + 1) % names.length]} Please take this.` },
      { agent, from: 'user', say: 'Here is what I found. '.repeat(10) },
    ]),
  };
}

async function settle({ call }: Caller, team: string, { chain = 0 }: { chain?: number }): Promise<void> {
  const ended = await call('chain.get', { team, chain, wait: WAIT });
  if (ended.status !== 'settled') throw new Error(`A chain of ${team} did not settle: ${JSON.stringify(ended)}`);
}

/** Each has worked. Of twenty, two have a routine, one waits for an approval and one has a question. */
async function addTeam(muster: Caller, team: string, at: number): Promise<void> {
  const routines = at % 10 === 0 ? [{ name: 'report', agent: 'editor', schedule: '0 9 1 1 *', prompt: 'Report.' }] : [];
  await muster.call('team.apply', { ...smallTeam(team), routines });
  await settle(muster, team, await muster.call('message.post', { team, text: randomText() }));
  if (at % 20 === 1) await muster.call('message.post', { team, to: 'writer', text: randomText() });
  if (at % 20 === 2) await muster.call('bot.send', { team, agent: 'checker', text: randomText() });
}

/** Of ten threads, one is a session, one leaves a cooldown, one a closed task and one a key, which is mostly deleted. */
async function addThread(muster: Caller, account: Account, at: number): Promise<void> {
  const { call } = muster;
  const [team, thread, text] = [WIDE, named(account, 'thread', at), randomText()];
  const agent = named(account, 'member', Math.floor(at / 10) % (account.members - 2));
  const posted = await (at % 10 === 1
    ? call('bot.send', { team, agent, session: thread, text })
    : call('message.post', { team, thread, to: agent, text: at % 10 === 2 ? HAND_OVER : text }));
  await settle(muster, team, posted);
  if (at % 10 === 3) {
    const { id } = await call('task.create', { team, subject: text.slice(0, 40), description: text });
    await call('task.update', { team, id, status: 'cancelled' });
  } else if (at % 10 === 4) {
    await call('state.put', { team, thread, key: 'draft', value: text });
    if (at % 100 !== 4) await call('state.delete', { team, thread, key: 'draft' });
  } else if (at % 50 === 5) {
    await call('state.put', { team, key: named(account, 'key', 0), value: text });
    await settle(muster, team, await call('message.post', { team, to: agent, text }));
  }
}

export async function fill(store: StoreLocation, account: Account): Promise<void> {
  const node = await openMuster(store);
  const muster: Caller = { call: (name, input) => node.call(name, input) };
  await node.call('tool.offer', { name: SERVICE_TOOL, description: 'Looks up.', parameters: { type: 'object' } });
  await node.call('team.apply', wideTeam(account));
  await each(account.teams, (at) => addTeam(muster, named(account, 'team', at), at));
  await each(account.threads, (at) => addThread(muster, account, at));
  await caughtUp(node);
  await node.close();
}
