import type { botOperations } from '#lib/api';
import { isRefusal, known, Refusal, type Seq } from '#lib/rules';
import { eventOf, findMember, identityOf, type TeamEvent } from '#lib/team';
import type { Handlers, TeamContext } from '../handlers/context.js';
import { packChat } from './packing.js';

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

export const moveHandlers: Handlers<Pick<typeof botOperations, 'agent.move'>> = {
  async 'agent.move'({ agent, to: wanted }, team) {
    const {
      parts,
      caller: { principal },
    } = team;
    // This also writes the default team down, which no letter can.
    const { id, name: to } = await parts.perform('team.get', { team: wanted }, { principal });
    // Whether it can move is for the rules to say, so that a repeated request gets its first answer.
    const [member, turns] = await team.read((state) => {
      const found = findMember(state, agent);
      return [found, found?.turnsEnded ?? 0] as const;
    });
    const identity = member ? identityOf(team.host.stream.id, team.host.state, member) : '';
    const chat = member ? await packChat(team.host, member, id) : { messages: [] };
    const events = await team.change('agent_move.requested', { agent, to, identity, turns, ...chat });
    const started = known(eventOf(events, 'move.started'), 'move');
    const { agent: name } = started.data;
    const end = await endOf(team, started);
    if (!end)
      throw new Refusal(
        'unavailable',
        `${to} has not answered yet. The move goes on, and ${name} is paused until it has.`,
      );
    if (end.data.refused !== undefined) throw new Refusal('conflict', `${name} stays where it is. ${end.data.refused}`);
    const { warnings } = await parts.perform('agent.get', { team: to, agent: name }, { principal }).catch(movedOn);
    return { team: to, agent: name, warnings };
  },
};
