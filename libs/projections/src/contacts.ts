import { excerpt } from '#lib/json';
import type { ReadTable, Store, StreamRef } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import type { Projection, Rows } from '#lib/runtime';
import { chatThread, conversationOf, fold, MAIN_THREAD, USER, type Profile, type TeamEvent } from '#lib/team';
import { chatOf } from './history.js';

/** A row for each conversation that people look at. A team has one, its main thread, however many others it has. */
export const CONTACTS: ReadTable = {
  name: 'contacts',
  key: ['chat'],
  set: ['account', 'kind', 'folded', 'card', 'since', 'gone', 'last_seq', 'last_message', 'read_seq', 'dismissed'],
};

export type ContactKind = 'team' | 'bot' | 'room' | 'session';

export interface Card extends Pick<Profile, 'name' | 'title' | 'avatar' | 'description' | 'father'> {
  thread: string;
}

export interface LastMessage {
  author: string;
  text: string;
  time: Instant;
}

export const TEAM_CHAT = chatOf(MAIN_THREAD);
const PREVIEW = 160;

/** `since` is the event that made it, before which its thread was a namesake's. Leave it out for a change. */
export function listContact(rows: Rows, kind: ContactKind, card: Card, since?: Seq): void {
  const { account } = rows.stream;
  const row = { chat: chatOf(card.thread), account, kind, folded: fold(card.name), card: JSON.stringify(card) };
  rows.put(CONTACTS, since === undefined ? row : { ...row, since, gone: 0 });
}

export function unlistContact(rows: Rows, thread: string, gone = true): void {
  rows.put(CONTACTS, { chat: chatOf(thread), gone: Number(gone) });
}

const botChat = (name: string): string => chatThread({ key: fold(name) });

function noteMessage(rows: Rows, thread: string, seq: Seq, { author, text, time }: LastMessage, isRead: boolean): void {
  const conversation = conversationOf(thread);
  if (thread !== MAIN_THREAD && conversation !== 'bot' && conversation !== 'session' && conversation !== 'room') return;
  if (isRead) rows.put(CONTACTS, { chat: chatOf(thread), read_seq: seq });
  rows.defer(thread, () => {
    const last_message = JSON.stringify({ author, text: excerpt(text, PREVIEW), time });
    rows.put(CONTACTS, { chat: chatOf(thread), last_seq: seq, last_message });
  });
}

export const contacts: Projection<TeamEvent> = (event, rows) => {
  const { seq } = event;
  switch (event.type) {
    case 'team.created':
    case 'team.configured': {
      const { name, description } = event.data as Card;
      return listContact(
        rows,
        'team',
        { name, description, thread: MAIN_THREAD },
        event.type === 'team.created' ? seq : undefined,
      );
    }
    case 'team.deleted':
      return unlistContact(rows, MAIN_THREAD);
    case 'member.added':
    case 'member.changed': {
      const { name, title, avatar, description, father, helper } = event.data;
      if (helper) return;
      const card = { name, title, avatar, description, father, thread: botChat(name) };
      return listContact(rows, 'bot', card, event.type === 'member.added' ? seq : undefined);
    }
    case 'member.removed':
      return unlistContact(rows, botChat(event.data.name));
    case 'move.started':
      return unlistContact(rows, botChat(event.data.agent));
    case 'move.ended':
      return unlistContact(rows, botChat(event.data.agent), event.data.refused === undefined);
    case 'message.posted': {
      const { thread, author, text } = event.data;
      // Whoever writes in a conversation has seen it.
      return noteMessage(rows, thread, seq, { author, text, time: event.time }, author === USER);
    }
    case 'message.carried':
      return noteMessage(rows, event.data.thread, seq, event.data, !event.data.unread);
    case 'session.carried':
    case 'bot_message.received': {
      const { agent, session } = event.data;
      if (session === undefined) return;
      const card = { name: session, thread: chatThread({ key: fold(agent) }, session) };
      // A session is found by its bot's name.
      return rows.put(CONTACTS, {
        chat: chatOf(card.thread),
        account: rows.stream.account,
        kind: 'session',
        folded: fold(agent),
        card: JSON.stringify(card),
      });
    }
    case 'thread.read':
      return rows.put(CONTACTS, { chat: chatOf(event.data.thread), read_seq: seq });
    default:
  }
};

/** Counting further would make a list cost more the longer nobody has looked. */
export const MOST_UNREAD = 100;

export interface Contact extends Card {
  stream: string;
  team: string;
  kind: ContactKind;
  last: (LastMessage & { id: Seq }) | undefined;
  unread: number;
  position: ContactCursor;
}

export type ContactCursor = [folded: string, stream: string, chat: string];

interface StoredContact {
  stream: string;
  team: string;
  kind: ContactKind;
  folded: string;
  chat: string;
  card: string;
  since: Seq;
  last_seq: Seq | null;
  last_message: string | null;
  read_seq: Seq | null;
  /** The tail of the thread's index, from the row that holds `read_seq` on. */
  recent: string | null;
}

function contactOf(row: StoredContact): Contact {
  const { stream, team, kind, folded, chat, card, since, last_seq, last_message, read_seq, recent } = row;
  const seen = Math.max(since, read_seq ?? 0);
  const unread = recent?.split(',').filter((seq) => Number(seq) > seen).length ?? 0;
  const message = last_seq !== null && last_seq > since ? (JSON.parse(last_message ?? '') as LastMessage) : undefined;
  const last = message && Object.assign(message, { id: last_seq ?? 0 });
  const position: ContactCursor = [folded, stream, chat];
  const facts = { stream, team, kind, last, unread: Math.min(unread, MOST_UNREAD), position };
  return Object.assign(JSON.parse(card) as Card, facts);
}

const RECENT = `CASE WHEN c.last_seq > coalesce(c.read_seq, 0) THEN (SELECT string_agg(seqs, ',') FROM (
  SELECT seqs FROM log_index i WHERE i.stream = c.stream AND i.name = c.chat AND i.last_seq > coalesce(c.read_seq, 0)
  ORDER BY i.last_seq DESC LIMIT ${MOST_UNREAD}) tail) END AS recent`;
const COLUMNS = `c.stream, s.name AS team, c.kind, c.folded, c.chat, c.last_seq, c.last_message, c.read_seq, ${RECENT}`;

/** An avatar can make a card a thousand times its usual size, so a page is also bounded in bytes. */
const PAGE_BYTES = 2 * 1024 * 1024;

export interface ContactQuery {
  account: string;
  kind?: ContactKind | undefined;
  stream?: string | undefined;
  /** Only those that have this name. */
  name?: string;
  after?: ContactCursor;
  limit: number;
}

type Listed = Omit<StoredContact, 'card'> & { card: string | null; bytes: number };

/** A card of more than `largest` bytes is left out. What is older than its team belonged to a deleted namesake. */
function select(store: Store, query: ContactQuery, largest: number): Promise<Listed[]> {
  const { account, kind, stream, name, after: [folded, afterStream, chat] = ['', '', ''], limit } = query;
  // A condition that is not wanted compares `gone`, as one does anyway, since neither store indexes a coalesce.
  const [kindIs, streamIs, nameIs] = [kind && 'c.kind', stream && 'c.stream', name && 'c.folded'].map(
    (column) => () => column ?? 'c.gone',
  );
  // For all of one team, the indexes by account would lead the long way round.
  const accountIs = (): string => (stream && !name ? 's.account' : 'c.account');
  return store.sql<Listed>`
    SELECT ${() => COLUMNS}, c.since, octet_length(c.card) AS bytes,
      CASE WHEN octet_length(c.card) <= ${largest} THEN c.card END AS card
    FROM contacts c CROSS JOIN streams s
    WHERE ${accountIs} = ${account} AND c.gone = 0 AND s.id = c.stream AND s.name IS NOT NULL
      AND ${kindIs} = ${kind ?? 0} AND ${streamIs} = ${stream ?? 0} AND ${nameIs} = ${name ? fold(name) : 0}
      AND (c.folded, c.stream, c.chat) > (${folded}, ${afterStream}, ${chat})
      AND c.since >= (SELECT since FROM contacts t WHERE t.stream = c.stream AND t.chat = ${TEAM_CHAT} AND t.gone = 0)
    ORDER BY c.folded, c.stream, c.chat LIMIT ${limit}`;
}

/** The account's teams, bots and rooms, by name. */
export async function readContacts(store: Store, query: ContactQuery): Promise<Contact[]> {
  return ((await select(store, query, PAGE_BYTES)) as StoredContact[]).map(contactOf);
}

/** There may be fewer than `limit` though more follow. */
export async function readContactPage(store: Store, query: ContactQuery): Promise<{ items: Contact[]; more: boolean }> {
  const { limit } = query;
  const rows = await select(store, { ...query, limit: limit + 1 }, Math.floor(PAGE_BYTES / limit));
  let bytes = 0;
  const fitting = rows.slice(0, limit).filter((row) => (bytes += row.bytes) <= PAGE_BYTES);
  const items = fitting.every(({ card }) => card !== null)
    ? (fitting as StoredContact[]).map(contactOf)
    : await readContacts(store, { ...query, limit: fitting.length });
  return { items, more: rows.length > fitting.length };
}

/** A member's plain sessions, the one with the latest message first. */
export async function readSessions(
  store: Store,
  stream: StreamRef,
  member: { id: Seq; key: string },
  before: Seq,
  limit: number,
): Promise<Contact[]> {
  const rows = await store.sql<StoredContact>`
    SELECT ${() => COLUMNS}, c.card FROM contacts c JOIN streams s ON s.id = c.stream
    WHERE c.account = ${stream.account} AND c.kind = 'session' AND c.folded = ${member.key} AND c.stream = ${stream.id}
      AND c.last_seq > ${member.id} AND c.last_seq < ${before}
    ORDER BY c.last_seq DESC LIMIT ${limit}`;
  return rows.map((row) => contactOf({ ...row, since: member.id }));
}

export async function hasUnread(store: Store, stream: string, thread: string): Promise<boolean> {
  const rows = await store.sql`
    SELECT 1 FROM contacts WHERE stream = ${stream} AND chat = ${chatOf(thread)} AND last_seq > coalesce(read_seq, 0)`;
  return rows.length > 0;
}
