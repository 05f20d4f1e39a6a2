import { once } from 'node:events';
import { qualified, type ToolInputs } from '#lib/account';
import { callKey, outputText } from '#lib/agent';
import { parseDuration, type serviceToolOperations, type ServiceCall } from '#lib/api';
import { readOfferedCalls, readServiceTools } from '#lib/projections';
import { known, Refusal } from '#lib/rules';
import { argumentsOf, fold } from '#lib/team';
import { toolProblem } from '#lib/tools';
import { actorOf } from '../access/roles.js';
import type { Parts } from '../parts.js';
import { accountStream, callsWaitingIn, changeTools } from '../toolbox.js';
import { DONE, type AccountContext, type Handlers } from './context.js';
import { heartbeat, heldCall, takenWork } from './leased-work.js';
import { pageByName } from './paging.js';

/** How often a waiting service looks for calls, should it miss the hint. */
const LOOK_AGAIN = 1000;

/** By node, the teams whose last claim failed. Finding that out can take seconds, so their calls are tried last. */
const troubledTeams = new WeakMap<Parts, Set<string>>();

async function change<Type extends keyof ToolInputs>(
  { parts, principal }: AccountContext,
  type: Type,
  data: ToolInputs[Type],
): Promise<typeof DONE> {
  await changeTools(parts.cluster, { account: principal.account, actor: actorOf(principal) }, type, data);
  return DONE;
}

async function claimAny(context: AccountContext, tools: string[]): Promise<ServiceCall | undefined> {
  const { parts, principal } = context;
  const waiting = await readOfferedCalls(parts.store, principal.account, tools);
  if (waiting.length > 0) await parts.tokens.confirm(principal);
  const troubled = troubledTeams.get(parts) ?? new Set();
  troubledTeams.set(parts, troubled);
  const idOf = ({ team }: { team: string }): string => `${principal.account} ${team}`;
  const failed = new Set<string>();
  for (const offered of waiting.toSorted((a, b) => Number(troubled.has(idOf(a))) - Number(troubled.has(idOf(b))))) {
    if (failed.has(idOf(offered))) continue;
    try {
      const call = await context.toTeam('call.claim', offered);
      troubled.delete(idOf(offered));
      return call;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A conflict means that another instance of the service was quicker. All else is that one team's trouble.
      if (error.code !== 'conflict') for (const teams of [failed, troubled]) teams.add(idOf(offered));
    }
  }
  return undefined;
}

export const serviceToolHandlers: Handlers<typeof serviceToolOperations> = {
  'tool.offer'({ name, description, parameters, repeatable, timeout }, context) {
    const offer = {
      name,
      description,
      parameters,
      repeatable: repeatable || undefined,
      timeout: timeout === undefined ? undefined : parseDuration(timeout),
    };
    const isTaken = context.parts.options.tools?.some((tool) => tool.name === name || tool.toolset === name);
    const problem = isTaken
      ? 'the server has a tool of that name'
      : offer.timeout === 0
        ? 'its timeout is 0'
        : toolProblem(offer);
    if (problem) throw new Refusal('invalid', `${JSON.stringify(name)} cannot be offered: ${problem}.`);
    return change(context, 'tool_offer.requested', offer);
  },

  'tool.withdraw'({ name }, context) {
    if (name.includes('/')) throw new Refusal('invalid', "An MCP server's tools go when it leaves its team file.");
    return change(context, 'tool_withdrawal.requested', { name });
  },

  'tool.trust': ({ team, name, trusted }, context) =>
    change(context, 'tool_trust.requested', { name: team === undefined ? name : qualified(fold(team), name), trusted }),

  async 'tool.list'(request, { parts, principal }) {
    const tools = await readServiceTools(parts.store, accountStream(principal.account).id, 'all');
    return pageByName(
      request,
      tools,
      ({ name }) => name,
      ({ name, description, parameters, repeatable = false, trusted, server }) => ({
        name: name.slice(name.indexOf('/') + 1),
        team: server?.name.split('/')[0],
        server: server?.name.split('/')[1],
        description,
        parameters,
        repeatable,
        trusted,
      }),
    );
  },

  async 'call.take'({ tools, wait = 0 }, context) {
    const { parts, principal, signal } = context;
    if (tools.length === 0 || tools.length > 500 || tools.some((name) => !/^[\w-]+$/.test(name))) {
      throw new Refusal('invalid', 'tools must name 1 to 500 tools.');
    }
    for (const end = performance.now() + wait * 1000; ;) {
      const enough = new AbortController();
      const stop = (): void => enough.abort();
      const timer = setTimeout(stop, Math.min(LOOK_AGAIN, end - performance.now()));
      signal.addEventListener('abort', stop);
      const hinted = once(parts.cluster.hints, callsWaitingIn(principal.account), enough).catch(() => undefined);
      try {
        const call = await claimAny(context, tools);
        if (call) return { call };
        await hinted;
        if (signal.aborted || performance.now() >= end) return {};
      } finally {
        stop();
        clearTimeout(timer);
        signal.removeEventListener('abort', stop);
      }
    }
  },

  async 'call.claim'({ turn, call }, team) {
    const events = await team.change('call_claim.requested', { turn, call });
    return team.read((state) => {
      const { work, turn } = takenWork(state, events);
      const step = known(turn.step, 'step');
      const toolCall = known(step.calls[step.next], 'tool call');
      return {
        ...work,
        key: callKey(team.host.stream.id, step),
        tool: toolCall.name,
        arguments: argumentsOf(step, toolCall),
      };
    });
  },

  'call.heartbeat': ({ turn, lease }, team) => heartbeat(team, { turn, lease }),

  async 'call.end'({ turn, lease, result, error }, team) {
    await team.change('tool.returned', {
      ...heldCall(team, { turn, lease }),
      status: error === undefined ? 'ok' : 'error',
      result: outputText(error ?? result),
    });
    return DONE;
  },
};
