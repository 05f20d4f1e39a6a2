import type { Tool } from '@modelcontextprotocol/server';
import {
  check,
  fieldsOf,
  HeldTurn,
  isChange,
  objectSchema,
  operations,
  strictSchema,
  type OperationName,
} from '#lib/api';
import { listed, type JsonObject } from '#lib/json';
import { Refusal } from '#lib/rules';
import { meets, type Credentials, type Muster, type Principal } from '#lib/service';

export interface McpCaller {
  muster: Muster;
  principal: Principal;
  credentials: Credentials;
}

/** What one caller finds at /mcp. A call fails by a `Refusal`. */
export interface Toolset {
  instructions: string;
  list(): Promise<Tool[]>;
  call(name: string, args: Record<string, unknown>): Promise<{ text: string; failed: boolean }>;
}

/** Nothing here approves or configures, whatever the token may do: the caller is a model. */
const FOR_TALKING: OperationName[] = [
  ...(['team.list', 'team.get', 'message.post', 'message.list', 'chain.get', 'chain.stop'] as const),
  ...(['contact.list', 'bot.send', 'bot.messages', 'room.list', 'room.post', 'room.messages'] as const),
  ...(['state.list', 'state.get', 'state.put', 'task.list', 'task.create', 'task.update', 'approval.list'] as const),
];

const FOR_A_SEAT: OperationName[] = ['turn.take', 'turn.call', 'turn.result', 'turn.heartbeat', 'turn.end'];

const TALKING = `Muster runs teams of agents. team_list shows the teams, and contact_list the bots too. To ask a team, call message_post; to ask one bot, bot_send, if you have it. Both give a chain: call chain_get with wait: 50 until it has ended, and read its result. A chain that is "waiting" needs a person, who approves in Muster itself.`;

const SEAT = `You are a member of a team of agents. Call turn_take with wait: 50 until it gives a turn, and follow its "system" and "messages". Use its "tools" through turn_call, and finish with turn_end. Each call renews your lease; between calls, send turn_heartbeat before "expires_at".`;

const TURN = `You are taking a turn as a member of a team of agents, and these are the team's tools. What you finally print is your closing text.`;

/** MCP clients commonly give up on a call after a minute. */
const PENDING_SECONDS = 50;

function toolName(operation: OperationName): string {
  return operation.replace('.', '_');
}

/** Operations as tools. The fields in `fixed` are filled in, and the model does not see them. */
function ofOperations(caller: McpCaller, instructions: string, wanted: OperationName[], fixed: object = {}): Toolset {
  const names = wanted.filter((name) => meets(caller.principal, operations[name].role));
  const describe = (name: OperationName): Tool => {
    const operation = operations[name];
    const open = fieldsOf(operation.input).filter((field) => !Object.hasOwn(fixed, field.name));
    const inputSchema = objectSchema(open, strictSchema) as Tool['inputSchema'];
    return {
      name: toolName(name),
      description: operation.summary,
      inputSchema,
      annotations: { readOnlyHint: !isChange(operation) },
    };
  };
  return {
    instructions,
    list: () => Promise.resolve(names.map(describe)),
    async call(tool, args) {
      const name = names.find((candidate) => toolName(candidate) === tool);
      if (!name)
        throw new Refusal('not_found', `No tool ${JSON.stringify(tool)}. Tools: ${listed(names.map(toolName))}.`);
      const output = await caller.muster.call(name, { ...args, ...fixed }, caller.credentials);
      return { text: JSON.stringify(output), failed: false };
    },
  };
}

/** The tools of one turn, under their own names. Whoever took the turn keeps it alive and ends it. */
function ofTurn(caller: McpCaller, held: HeldTurn): Toolset {
  const { muster, credentials } = caller;
  const waiting = ofOperations(caller, TURN, ['turn.result'], held);
  return {
    instructions: TURN,
    async list() {
      const { tools } = await muster.call('turn.tools', held, credentials);
      const own = tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters as Tool['inputSchema'] }));
      return [...own, ...(await waiting.list())];
    },
    async call(tool, args) {
      if (tool === toolName('turn.result')) return waiting.call(tool, args);
      let outcome = await muster.call('turn.call', { ...held, tool, arguments: args as JsonObject }, credentials);
      const { step } = outcome;
      if (outcome.status === 'pending')
        outcome = await muster.call('turn.result', { ...held, step, wait: PENDING_SECONDS }, credentials);
      if (outcome.status !== 'pending') return { text: outcome.result, failed: outcome.status !== 'ok' };
      return {
        text: `No result yet. Do not call it again: call turn_result with step ${step} and wait 50.`,
        failed: false,
      };
    },
  };
}

export function toolsetFor(caller: McpCaller, { turn, lease }: Record<string, unknown>): Toolset {
  const { role, team, agent } = caller.principal;
  if (turn === undefined && lease === undefined)
    return role === 'agent'
      ? ofOperations(caller, SEAT, FOR_A_SEAT, { team, agent })
      : ofOperations(caller, TALKING, FOR_TALKING);
  if (role !== 'agent') throw new Refusal('forbidden', "A turn's tools need a token with the role agent.");
  return ofTurn(caller, { ...check(HeldTurn, { team, agent, turn: Number(turn), lease: Number(lease) }) });
}
