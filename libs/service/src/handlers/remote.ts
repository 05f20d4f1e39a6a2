import { frontOf, scopeOf, stampParts, Transcript } from '#lib/agent';
import type { HeldTurn, remoteOperations, ToolResult } from '#lib/api';
import type { ModelPart } from '#lib/models';
import { isRefusal, known, Refusal, type Seq } from '#lib/rules';
import {
  conversationOf,
  eventOf,
  MAIN_THREAD,
  offeredTurn,
  requireHeld,
  requireMember,
  type TeamEvent,
} from '#lib/team';
import type { Handlers, TeamContext } from './context.js';
import { heartbeat, heldCall, takenWork } from './leased-work.js';

/** A remote member's step is logged as a model's answer is, so the same rules apply to it. */
async function takeStep(team: TeamContext, held: HeldTurn, part: ModelPart): Promise<TeamEvent[]> {
  const { host } = team;
  const member = await team.read((state) => requireMember(state, held.agent));
  const toolbox = await team.parts.toolbox(scopeOf(host, member));
  const terms = await team.parts.features.credits.terms(host.stream.account);
  const conversation = conversationOf(host.state.turns.get(held.turn)?.chain.thread ?? MAIN_THREAD);
  const parts = stampParts(
    { parts: [part] },
    frontOf(host.stream.id, host.state, member, toolbox, conversation),
    terms,
  );
  const free = { model: 'remote', usage: { input: 0, cached: 0, output: 0 }, cost: 0, request: '' };
  return team.change(
    'model.answered',
    { ...heldCall(team, held), agent: member.name, parts, ...free },
    `agent:${member.name}`,
  );
}

async function resultOf(
  team: TeamContext,
  step: Seq,
  finished: TeamEvent<'tool.finished'> | undefined,
  ended: boolean,
): Promise<ToolResult> {
  if (!finished) return { step, status: 'pending', result: '', ended };
  const { status, result } = finished.data;
  const [returned] = result === undefined ? await team.host.journal.at([known(finished.cause, 'result')]) : [];
  return { step, status, result: result ?? (returned as TeamEvent<'tool.returned'>).data.result, ended };
}

export const remoteHandlers: Handlers<typeof remoteOperations> = {
  async 'turn.take'({ agent, wait = 0 }, team) {
    const { host } = team;
    const member = await team.read((state) => requireMember(state, agent));
    const end = performance.now() + wait * 1000;
    for (const { signal } = team.caller; ;) {
      const events = await team.change('turn_take.requested', { agent }).catch((error: unknown) => {
        if (!isRefusal(error, 'conflict')) throw error;
      });
      if (events) {
        const toolbox = await team.parts.toolbox(scopeOf(host, member));
        const { work, entries, front } = await team.read((state) => {
          const { work, turn } = takenWork(state, events);
          return {
            work,
            entries: [...turn.entries],
            front: frontOf(host.stream.id, state, member, toolbox, conversationOf(turn.chain.thread)),
          };
        });
        const transcript = new Transcript(host.journal);
        await transcript.extend(entries);
        return {
          turn: {
            ...work,
            wakes: transcript.wakes,
            system: front.system,
            tools: [...front.tools],
            messages: transcript.messages,
          },
        };
      }
      const isOffered = (): boolean => offeredTurn(member) !== undefined;
      if (!isOffered()) await team.until((end - performance.now()) / 1000, isOffered);
      // A caller that has gone, or will be refused, would hold the turn until its lease lapsed.
      await team.parts.tokens.confirm(team.caller.principal);
      if (signal.aborted || !isOffered()) return {};
    }
  },

  'turn.heartbeat': ({ agent, turn, lease }, team) => heartbeat(team, { agent, turn, lease }),

  async 'turn.tools'({ agent, turn, lease }, team) {
    const { host } = team;
    const { member, chain } = await team.read((state) => requireHeld(state, { agent, turn, lease }));
    const toolbox = await team.parts.toolbox(scopeOf(host, member));
    return { tools: [...frontOf(host.stream.id, host.state, member, toolbox, conversationOf(chain.thread)).tools] };
  },

  async 'turn.call'(request, team) {
    const call = {
      type: 'tool',
      id: `remote_${team.host.state.seq}`,
      name: request.tool,
      arguments: JSON.stringify(request.arguments ?? {}),
    } as const;
    const events = await takeStep(team, request, call);
    const ofTurn = events.filter((event) => (event.data as { turn?: Seq }).turn === request.turn);
    const step = known(eventOf(ofTurn, 'model.answered'), 'answer').seq;
    return resultOf(team, step, eventOf(ofTurn, 'tool.finished'), eventOf(ofTurn, 'turn.ended') !== undefined);
  },

  async 'turn.result'({ agent, turn: id, lease, step, wait = 0 }, team) {
    const { state, journal } = team.host;
    const isPending = (): boolean => state.turns.get(id)?.entries.at(-1) === step;
    if (wait > 0 && isPending()) await team.until(wait, () => !isPending());
    const next = await team.read(() => {
      const { entries } = requireHeld(state, { agent, turn: id, lease });
      if (!entries.includes(step)) throw new Refusal('not_found', `Turn ${id} has no step ${step}.`);
      return entries.filter((seq) => seq > step).slice(0, 1);
    });
    return resultOf(team, step, eventOf(await journal.at(next), 'tool.finished'), false);
  },

  async 'turn.end'(request, team) {
    const { text = '', error } = request;
    const events = await (error === undefined
      ? takeStep(team, request, { type: 'text', text })
      : team.change('call.failed', { ...heldCall(team, request), kind: 'fatal', message: error }));
    const ended = eventOf(events, 'turn.ended');
    return {
      ended: ended !== undefined,
      problem: error ? undefined : (eventOf(events, 'turn.corrected')?.data.text ?? ended?.data.reason),
    };
  },
};
