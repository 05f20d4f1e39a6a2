import { recordOf, Transcript } from '#lib/agent';
import { findMessages, readContacts, readEntries, type TeamHost } from '#lib/projections';
import { RUNTIME } from '#lib/rules';
import {
  chatThread,
  type CarriedChat,
  type CarriedMessage,
  type Luggage,
  type Member,
  type TeamEvent,
} from '#lib/team';
import type { TeamContext } from '../handlers/context.js';
import { contactHandlers } from './contacts.js';

/** A move is one letter and one commit, which must stay small enough to hold up no other team. */
const MOST = { messages: 10_000, characters: 4_000_000, sessions: 200 };
const EVENTS_PER_READ = 200;

/** What is left of the letter. */
type Space = Pick<typeof MOST, 'messages' | 'characters'>;

/** The Bot Chat, or the end of it, and then the latest sessions while they fit whole. */
export async function packChats(team: TeamContext, member: Member): Promise<Required<Luggage>> {
  const { host } = team;
  const { stream, state } = host;
  const log = `the log of ${state.settings.name}`;
  await host.projected();
  const query = { account: stream.account, stream: stream.id, kind: 'bot', limit: 1 } as const;
  const [contact] = await readContacts(team.parts.store, { ...query, after: [member.key, '', ''] });
  const listing = { team: state.settings.name, agent: member.name, limit: MOST.sessions + 1 };
  const { items: sessions } = await contactHandlers['session.list'](listing, team);

  const space: Space = { ...MOST };
  const botChat = await packChat(host, member, undefined, contact?.unread ?? 0, space);
  const left: string[] = [];
  if (isOverdrawn(space)) {
    const { length } = botChat.messages;
    left.push(`Only the latest ${length} messages of the Bot Chat went along. Earlier ones are in ${log}.`);
    const time = botChat.messages[0]?.time ?? state.time;
    botChat.messages.unshift({ author: RUNTIME, text: `Earlier messages are in ${log}.`, time, notice: true });
  }
  const carried: CarriedChat[] = [];
  for (const { name, unread } of sessions) {
    const chat = carried.length < MOST.sessions && (await packChat(host, member, name, unread, space));
    if (!chat || isOverdrawn(space)) {
      left.push(`The session ${JSON.stringify(name)} and any older ones did not fit. They are in ${log}.`);
      break;
    }
    carried.unshift(chat);
  }

  return { chats: [botChat, ...carried], left };
}

/** The digests of the files that the messages name. */
export function blobsOf({ chats }: Luggage): string[] {
  const files = chats.flatMap(({ messages }) => messages.flatMap(({ attachments = [] }) => attachments));
  return files.flatMap(({ parts }) => parts);
}

function isOverdrawn({ messages, characters }: Space): boolean {
  return messages < 0 || characters < 0;
}

async function packChat(
  host: TeamHost,
  member: Member,
  session: string | undefined,
  unread: number,
  space: Space,
): Promise<CarriedChat> {
  const thread = chatThread(member, session);
  const context = await packContext(host, member, thread);
  space.characters -= context?.length ?? 0;
  return { session, context, messages: await packMessages(host, thread, unread, space) };
}

/** The latest that fit. `space` is overdrawn if there are more. */
async function packMessages(host: TeamHost, thread: string, unread: number, space: Space): Promise<CarriedMessage[]> {
  const seqs = await findMessages(host, thread, { latest: true, limit: MOST.messages + 1 });
  const packed: CarriedMessage[] = [];
  while (seqs.length > 0) {
    const events = (await host.journal.at(seqs.splice(-EVENTS_PER_READ))) as TeamEvent<
      'message.posted' | 'message.carried'
    >[];
    for (const event of events.toReversed()) {
      const { author, text, notice, scripted } = event.data;
      const time = event.type === 'message.carried' ? event.data.time : event.time;
      space.messages--;
      space.characters -= text.length;
      if (isOverdrawn(space)) return packed.reverse();
      // The workspace stays behind, and what the model read of a file is in the context.
      const attachments = event.data.attachments?.map(({ name, media_type, size, parts }) => ({
        name,
        media_type,
        size,
        parts,
      }));
      packed.push({ author, text, time, notice, scripted, attachments, unread: packed.length < unread || undefined });
    }
  }
  return packed.reverse();
}

/** As text, since the other team may have another provider and other tools. */
async function packContext(host: TeamHost, member: Member, thread: string): Promise<string | undefined> {
  const transcript = new Transcript(host.journal);
  await transcript.extend(await readEntries(host, member, thread, host.visible + 1));
  return transcript.messages.length > 0 ? recordOf(transcript.messages) : undefined;
}
