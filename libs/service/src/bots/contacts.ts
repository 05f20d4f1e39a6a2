import { DEFAULT_PAGE, type botOperations, type ContactView, type InboxItem } from '#lib/api';
import {
  readContactPage,
  readMarks,
  readOpenGates,
  readSessions,
  type Contact,
  type GateCursor,
  type GateRow,
  type MarkRow,
} from '#lib/projections';
import type { Store } from '#lib/log';
import { iso } from '#lib/rules';
import { conversationOf, MAIN_THREAD, requireMember, threadFor } from '#lib/team';
import { teamStream, type Handlers } from '../handlers/context.js';
import { numberAfter, opaque, page, positionAfter } from '../handlers/paging.js';
import { avatarFor } from './avatars.js';

const START: GateCursor = [0, '', 0];
/** Beyond this many, the newest marks and gates show only in the inbox. */
const MOST_WAITING = 2000;

interface Waiting {
  position: GateCursor;
  item: InboxItem;
}

function ofGate({ id, stream, team, opened_at, request: { agent, tool, thread } }: GateRow): Waiting {
  const text = `${agent} wants to call ${tool}.`;
  return {
    position: [opened_at, stream, id],
    item: { reason: 'approval', team, thread, text, time: iso(opened_at), approval: id },
  };
}

function ofMark({ stream, team, seq, raised_at, mark }: MarkRow): Waiting {
  return { position: [raised_at, stream, seq], item: { ...mark, team, time: iso(raised_at) } };
}

async function readInbox(store: Store, account: string, after: GateCursor, limit: number): Promise<Waiting[]> {
  const gates = await readOpenGates(store, account, undefined, after, limit);
  const marks = await readMarks(store, account, after, limit);
  return [...gates.map(ofGate), ...marks.map(ofMark)]
    .sort(({ position: a }, { position: b }) => a[0] - b[0] || Number(a[1] > b[1]) - Number(a[1] < b[1]) || a[2] - b[2])
    .slice(0, limit);
}

/** What waits in a session shows on its bot too, and what waits in no bot's or room's conversation on the team. */
function placesOf({ position: [, stream], item: { thread = MAIN_THREAD } }: Waiting): string[] {
  const conversation = conversationOf(thread);
  const bot = conversation === 'session' ? [threadFor('bot', thread.split('/')[1] ?? '')] : [];
  const isListed = ['bot', 'session', 'room'].includes(conversation);
  return [isListed ? thread : MAIN_THREAD, ...bot].map((place) => stream + place);
}

async function contactViewer(store: Store, account: string): Promise<(contact: Contact) => ContactView> {
  const needy = new Set((await readInbox(store, account, START, MOST_WAITING)).flatMap(placesOf));
  return (contact) => {
    const { stream, kind, name, team, thread, title, description, avatar = avatarFor(name), father, unread } = contact;
    const last = contact.last && { ...contact.last, time: iso(contact.last.time) };
    const needs_you = needy.has(stream + thread);
    return { kind, name, team, thread, title, description, avatar, father, last, unread, needs_you };
  };
}

export const contactHandlers: Handlers<Pick<typeof botOperations, 'contact.list' | 'session.list' | 'inbox.list'>> = {
  async 'contact.list'(request, { parts, principal: { account } }) {
    const after = positionAfter(request.after, ['', '', '']);
    const stream = request.team === undefined ? undefined : teamStream(account, request.team).id;
    await parts.features.bots.ensureDefaultTeam(account);
    await parts.runtime.projected(account);
    const { kind, limit = DEFAULT_PAGE } = request;
    const [{ items, more }, view] = await Promise.all([
      readContactPage(parts.store, { account, kind, stream, after, limit }),
      contactViewer(parts.store, account),
    ]);
    const last = more ? items.at(-1) : undefined;
    return { items: items.map(view), next: last ? opaque(last.position) : null };
  },

  async 'session.list'(request, team) {
    const { store } = team.parts;
    const { stream } = team.host;
    const member = await team.read((state) => requireMember(state, request.agent));
    const before = numberAfter(request.after) ?? Number.MAX_SAFE_INTEGER;
    await team.host.projected();
    return page(
      request,
      (limit) => readSessions(store, stream, member, before, limit),
      ({ last }) => last?.id ?? 0,
      await contactViewer(store, stream.account),
    );
  },

  'inbox.list': (request, { parts, principal: { account } }) =>
    page(
      request,
      (limit) => readInbox(parts.store, account, positionAfter(request.after, START), limit),
      ({ position }) => opaque(position),
      ({ item }) => item,
    ),
};
