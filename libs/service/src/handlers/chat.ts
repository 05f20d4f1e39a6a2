import type { ChainView, chatOperations, MessageView } from '#lib/api';
import { findMessages, readChainEnd } from '#lib/projections';
import { iso, known, Refusal, type Seq } from '#lib/rules';
import { chainStatus, eventOf, isTeamChat, MAIN_THREAD, requireRealTeam, type Team, type TeamEvent } from '#lib/team';
import { attachmentViews, postWithFiles } from '../workbench/attachments.js';
import { DONE, type Handlers, type TeamContext } from './context.js';
import { eventPage, fromCursor } from './paging.js';

function messageView({ seq, chain, time, data }: TeamEvent<'message.posted'>): MessageView {
  // A message that came with a moved agent keeps the time at which it was written.
  const written = (data as { time?: number }).time ?? time;
  const { author, text, thread, in_reply_to, notice, scripted } = data;
  const said = { author, text, attachments: attachmentViews(data.attachments) };
  return { id: seq, chain: chain ?? 0, ...said, thread, time: iso(written), in_reply_to, notice, scripted };
}

function openChain(team: Team, id: Seq): ChainView | undefined {
  const chain = team.chains.get(id);
  return chain && { id, status: chainStatus(team, chain), result: null, usage: { ...chain.usage } };
}

async function endedChain(team: TeamContext, id: Seq): Promise<ChainView> {
  const isEnd = (event: TeamEvent): event is TeamEvent<'chain.ended'> =>
    event.type === 'chain.ended' && event.chain === id;
  const recent = id > team.host.state.born ? team.host.journal.findRecent(isEnd) : undefined;
  const ended = recent ?? (await readChainEnd(team.host, id));
  if (!ended) throw new Refusal('not_found', `No chain ${id} in ${team.host.state.settings.name}.`);
  return { id, ...ended.data };
}

/** It never fails, since a message that has been posted must not be sent again because its team moved meanwhile. */
async function endWithin(team: TeamContext, id: Seq, seconds: number): Promise<ChainView | undefined> {
  const { chains } = team.host.state;
  try {
    if (chains.has(id)) await team.until(seconds, () => !chains.has(id));
    return (await team.read(() => chains.has(id))) ? undefined : await endedChain(team, id);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export const chatHandlers: Handlers<typeof chatOperations> = {
  async 'message.post'({ text, to, thread = MAIN_THREAD, metadata, output_schema, attachments: files, wait }, team) {
    const { traceparent } = team.caller;
    const message = { text, thread, to, metadata, output_schema, traceparent };
    const events = await postWithFiles(team, 'message.received', message, files);
    const { seq: id, chain } = known(eventOf(events, 'message.posted'), 'message');
    const mentions = events.flatMap((event) =>
      event.type === 'mention.recorded' && event.data.message === id
        ? { to: event.data.to, outcome: event.data.outcome }
        : [],
    );
    const posted = { id, chain: chain ?? 0, mentions };
    return wait ? { ...posted, ended: await endWithin(team, posted.chain, wait) } : posted;
  },

  async 'message.list'(request, team) {
    const { thread = MAIN_THREAD, latest } = request;
    await team.read((state) => isTeamChat(thread) && requireRealTeam(state, 'team chat'));
    const find = fromCursor(request, latest, (range) => findMessages(team.host, thread, range));
    const { items, next } = await eventPage(request, team.host, find, messageView);
    return { items: latest ? items.reverse() : items, next };
  },

  async 'chain.get'({ chain: id, wait = 0 }, team) {
    const { chains } = team.host.state;
    if (wait > 0 && chains.has(id)) await team.until(wait, () => !chains.has(id));
    return (await team.read((state) => openChain(state, id))) ?? endedChain(team, id);
  },

  'chain.stop': ({ chain }, team) => team.change('chain_stop.requested', { chain }).then(() => DONE),
};
