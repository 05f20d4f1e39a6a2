import { randomBytes } from 'node:crypto';
import type { ChainView, InputOf, OperationName, OutputOf, Posted } from '../../../dist/libs/api/src/index.js';
import type { Model, ModelPart, ModelRequest } from '../../../dist/libs/models/src/index.js';
import { AGENTS, randomText, turnOutput } from '../workload.js';

export const SECRET = randomBytes(24).toString('base64url');
export const TOKEN = `mst_${randomBytes(32).toString('base64url')}`;

/** How long a chain is waited for, in seconds. */
export const WAIT = 60;

const FRONT_TOKENS = 1800;
const TOKENS_PER_MESSAGE = 110;
const NEXT = new Map<string, string | undefined>(AGENTS.map((agent, at) => [agent, AGENTS[at + 1]]));

let toolCalls = 0;

export function toolCall(name: string, args: object): ModelPart {
  return {
    type: 'tool',
    id: `call_${(++toolCalls).toString(36).padStart(24, '0')}`,
    name,
    arguments: JSON.stringify(args),
  };
}

export function partsFor({
  purpose,
  agent,
  thread,
}: Pick<ModelRequest['situation'], 'purpose' | 'agent' | 'thread'>): ModelPart[] {
  if (purpose === 'summary') return [{ type: 'text', text: Array.from({ length: 10 }, randomText).join('\n') }];
  const { state, message } = turnOutput();
  const next = NEXT.get(agent);
  return [
    toolCall('team_state_write', { key: `${thread}/${agent}`, value: state }),
    toolCall('team_chat_send', { text: next ? `@${next} ${message}` : message, end_turn: true }),
  ];
}

/** Answers at once. Its usage grows with the transcript as a real model's does, so a long thread is compacted. */
const model: Model = {
  id: 'relay/instant',
  contextWindow: 200_000,
  maxOutput: 8192,
  answer({ messages, situation }) {
    const usage = { input: 330, cached: FRONT_TOKENS + TOKENS_PER_MESSAGE * (messages.length - 1), output: 240 };
    const cost = Math.round(usage.input * 3 + usage.cached * 0.3 + usage.output * 15);
    return Promise.resolve({ parts: partsFor(situation), usage, cost });
  },
};

export const providers = { relay: () => model };

/** Members beyond the relay's three are never woken. */
export function relayTeam(name: string, members: number = AGENTS.length): InputOf<'team.apply'> {
  return {
    name,
    model: model.id,
    limits: { cooldown: 0 },
    budget: { daily_tokens: 1e12 },
    agents: Array.from({ length: members }, (_, at) => ({ name: AGENTS[at] ?? `member-${at}` })),
  };
}

/** A node in this process, or a client. */
export interface Caller {
  call: <Name extends OperationName>(name: Name, input: InputOf<Name>) => Promise<OutputOf<Name>>;
}

export function requireSettled(chain: ChainView): ChainView {
  if (chain.status === 'settled' && chain.usage.turns === AGENTS.length) return chain;
  throw new Error(`A chain did not settle after three turns: ${JSON.stringify(chain)}`);
}

export async function chainEnd(muster: Caller, team: string, { chain }: Posted): Promise<ChainView> {
  return requireSettled(await muster.call('chain.get', { team, chain, wait: WAIT }));
}

export async function runChain(muster: Caller, team: string, text = randomText(), thread?: string): Promise<ChainView> {
  const posted = await muster.call('message.post', { team, text, thread, wait: WAIT });
  return posted.ended ? requireSettled(posted.ended) : chainEnd(muster, team, posted);
}
