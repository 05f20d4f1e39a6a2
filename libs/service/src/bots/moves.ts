import type { botOperations, OutputOf } from '#lib/api';
import { stateAt, StoredLog } from '#lib/audit';
import { copyBlobs } from '#lib/files';
import { isRefusal, known, Refusal, RUNTIME, type Seq } from '#lib/rules';
import {
  belongingsOf,
  eventOf,
  findMember,
  hasComputer,
  identityOf,
  rehearse,
  requireMember,
  requirePlaceFor,
  teamRules,
  type Member,
  type TeamEvent,
  type TeamInputs,
} from '#lib/team';
import type { Handlers, TeamContext } from '../handlers/context.js';
import { blobsOf, packChats } from './packing.js';

type MoveRequest = TeamInputs['agent_move.requested'];

const PATIENCE_SECONDS = 20;

/** The end of the move that began at an event. It may be long past, if the request is a repeat. */
async function endOf(
  team: TeamContext,
  { seq, data }: TeamEvent<'move.started'>,
): Promise<TeamEvent<'move.ended'> | undefined> {
  const { host } = team;
  const isOver = (): boolean => !host.state.bots.leaving.has(findMember(host.state, data.agent)?.id ?? 0);
  if (!isOver()) await team.until(PATIENCE_SECONDS, isOver);
  await host.durable(host.state.seq);
  for (
    let after: Seq = seq, events;
    (events = await host.journal.after(after, 500)).length > 0;
    after += events.length
  ) {
    const end = events.find((event) => event.type === 'move.ended' && event.data.agent === data.agent);
    if (end) return end as TeamEvent<'move.ended'>;
  }
  return undefined;
}

function movedOn(error: unknown): { warnings: string[] } {
  if (isRefusal(error, 'not_found')) return { warnings: [] };
  throw error;
}

function staysPut(agent: string, why: string): Refusal {
  return new Refusal('conflict', `${agent} stays where it is. ${why}`);
}

/** The other team may be on another node, so it is read from the store. */
async function requirePlaceIn(stream: string, { host, parts }: TeamContext, member: Member): Promise<void> {
  const log = await StoredLog.open(parts.store, stream);
  const other = await stateAt(log, teamRules, await log.last());
  try {
    requirePlaceFor(other, belongingsOf(host.state, member));
  } catch (error) {
    throw error instanceof Refusal ? staysPut(member.name, error.message) : error;
  }
}

/** Files must be in the other team's stream before an event names them, so what can be refused is refused first. */
async function prepare(team: TeamContext, request: MoveRequest, target: OutputOf<'team.get'>): Promise<void> {
  const { host, parts } = team;
  const member = await team.read((state) => {
    const found = requireMember(state, request.agent);
    Object.assign(request, { identity: identityOf(host.stream.id, state, found), turns: found.turnsEnded });
    rehearse(state, { type: 'agent_move.requested', data: request, actor: RUNTIME }, parts.clock.now());
    return found;
  });
  await requirePlaceIn(target.id, team, member);
  const { chats, left } = await packChats(team, member);
  for (const { peer, member: exposed } of host.state.peers.exposures.values())
    if (exposed === member) left.push(`The key of the peer ${peer} no longer works. Make another: muster peer expose.`);
  if (hasComputer(member.profile)) left.push(`The browser of ${member.name} starts afresh, logged in nowhere.`);
  Object.assign(request, { chats, left });
  await copyBlobs(parts.store, host.stream.id, target.id, blobsOf(request));
}

export const moveHandlers: Handlers<Pick<typeof botOperations, 'agent.move'>> = {
  async 'agent.move'({ agent, to: wanted }, team) {
    const {
      parts,
      caller: { principal },
    } = team;
    // This also writes the default team down, which no letter can.
    const target = await parts.perform('team.get', { team: wanted }, { principal });
    const to = target.name;
    // It is filled in only for a new request. A repeated one gets its first answer, though the agent has gone.
    const request: MoveRequest = { agent, to, identity: '', turns: 0, chats: [] };
    const events = await team.change('agent_move.requested', request, undefined, () => prepare(team, request, target));
    const started = known(eventOf(events, 'move.started'), 'move');
    const { agent: name, left = [] } = started.data;
    const end = await endOf(team, started);
    if (!end)
      throw new Refusal(
        'unavailable',
        `${to} has not answered yet. The move goes on, and ${name} is paused until it has.`,
      );
    if (end.data.refused !== undefined) throw staysPut(name, end.data.refused);
    const { warnings } = await parts.perform('agent.get', { team: to, agent: name }, { principal }).catch(movedOn);
    return { team: to, agent: name, warnings: [...left, ...warnings] };
  },
};
