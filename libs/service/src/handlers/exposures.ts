import type { ExposedTask, ExposureView, peerOperations } from '#lib/api';
import { digest } from '#lib/log';
import { readPeerTask, type PeerTask } from '#lib/projections';
import { known, Refusal } from '#lib/rules';
import { eventOf, requireExposure, writeAddress, type Exposure, type Team } from '#lib/team';
import { newId } from '../access/tokens.js';
import { requestKey } from '../admission.js';
import { chatHandlers } from './chat.js';
import { DONE, type Handlers, type TeamContext } from './context.js';
import { pageByName } from './paging.js';

const DEFAULT_RATE = 20;

/** Why a chain failed can name providers, members and budgets, which are not the peer's to know. */
const ENDINGS = {
  running: { status: 'running', text: '' },
  waiting: { status: 'waiting', text: 'It waits for a person.' },
  failed: { status: 'failed', text: 'The agent could not finish. Its owner can see why.' },
  bounded: { status: 'failed', text: 'The work reached its limit of turns.' },
  stopped: { status: 'stopped', text: '' },
} as const;

function shortDigest(text: string): string {
  // Hexadecimal, because an ID that begins with "-" would read as an option on a command line.
  return Buffer.from(digest(text), 'base64url').toString('hex', 0, 12);
}

function viewOf({ settings }: Team, { id, peer, member, memory, tools, rate }: Exposure): ExposureView {
  const description = (member ? member.profile : settings).description ?? '';
  return { id, peer, team: settings.name, agent: member?.name, description, memory, tools, rate, path: `/a2a/${id}/` };
}

async function requireTask(team: TeamContext, exposure: string, task: string): Promise<PeerTask> {
  await team.read((state) => requireExposure(state, exposure));
  const found = await readPeerTask(team.host, exposure, task);
  if (found) return found;
  throw new Refusal('not_found', `No task ${JSON.stringify(task)}.`);
}

async function taskView(team: TeamContext, { task, context, chain }: PeerTask, wait = 0): Promise<ExposedTask> {
  const { status, result } = await chatHandlers['chain.get'](
    { team: team.host.state.settings.name, chain, wait },
    team,
  );
  if (status !== 'settled') return { task, context, ...ENDINGS[status] };
  return { task, context, status: 'answered', text: typeof result === 'string' ? result : '' };
}

type Operations = typeof peerOperations;

export const exposureHandlers: Handlers<Pick<Operations, keyof Operations & `exposure.${string}`>> = {
  async 'exposure.create'({ peer, agent, memory = false, tools = false, rate = DEFAULT_RATE }, team) {
    const events = await team.change('exposure.created', { id: newId(), peer, agent, memory, tools, rate });
    const { id } = known(eventOf(events, 'exposure.created'), 'exposure').data;
    const view = await team.read((state) => viewOf(state, requireExposure(state, id)));
    return { ...view, key: team.parts.features.peers.admission.keys.issue(team.host.stream.account, view.team, id) };
  },

  async 'exposure.list'(request, team) {
    const views = await team.read((state) =>
      [...state.peers.exposures.values()].map((exposure) => viewOf(state, exposure)),
    );
    return pageByName(
      request,
      views,
      ({ id }) => id,
      (view) => view,
    );
  },

  'exposure.get': ({ exposure }, team) => team.read((state) => viewOf(state, requireExposure(state, exposure))),

  'exposure.delete': ({ exposure }, team) => team.change('exposure_end.requested', { exposure }).then(() => DONE),

  async 'exposure.send'({ exposure, message_id, text, context: given, depth = 1 }, team) {
    const { peer } = await team.read((state) => requireExposure(state, exposure));
    const task = shortDigest(`${exposure} ${message_id}`);
    const context = given ?? task;
    // The index knows a message for good. The key covers the moment in which it is not yet there.
    if (!(await readPeerTask(team.host, exposure, task))) {
      const { traceparent } = team.caller;
      const data = { exposure, task, context, conversation: shortDigest(context), text, depth, traceparent };
      const request = requestKey(`peer task ${task}`, 'exposure.send', {});
      const actor = writeAddress({ name: peer, peer: true });
      await team.host.submit({ type: 'peer_task.received', data, actor, request });
    }
    const first = await requireTask(team, exposure, task);
    if (first.text === text && first.context === context) return taskView(team, first);
    throw new Refusal('key_reused', `The message ID ${JSON.stringify(message_id)} was used for another message.`);
  },

  'exposure.task': async ({ exposure, task, wait }, team) =>
    taskView(team, await requireTask(team, exposure, task), wait),

  async 'exposure.cancel'({ exposure, task }, team) {
    const found = await requireTask(team, exposure, task);
    if (team.host.state.chains.has(found.chain)) await team.change('chain_stop.requested', { chain: found.chain });
    return taskView(team, found);
  },
};
