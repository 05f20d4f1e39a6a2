import type { JsonObject } from '#lib/json';
import { LONGEST_NOTE_NAME, MARK_REASONS } from '#lib/team';
import { address, Field, flag, id, integer, name, object, oneOf, Optional, text, thread, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest } from '../shapes.js';
import { AgentFile, EdgeFile } from '../team-file.js';
import { SkillFile } from '../team-file/workbench.js';
import { MessagePage } from './chat.js';
import { NoteView, OfAgent } from './teams.js';
import { GivenFile } from './workspace.js';

const SKILLS = 'Skills that its profile names, which are added to those of the team.';

export class CreateAgent extends OfTeam {
  @Field(AgentFile, 'A name is enough.') profile!: AgentFile;
  @Optional(oneOf(['fresh', 'empty']), '`fresh`, the default, has the bundled skills unless the profile lists skills.')
  start?: 'fresh' | 'empty';
  @Optional(address, 'An agent whose settings, skills, soul and memory it starts with, as `name` or `team/name`.')
  clone?: string;
  @Optional([SkillFile], SKILLS) skills?: SkillFile[];
  @Optional([NoteView], 'Its first notes.') memory?: NoteView[];
  @Optional([EdgeFile], 'Added to the edges of a team that lists them.') edges?: EdgeFile[];
  @Optional(flag, 'Whether it introduces itself in its Bot Chat, at the cost of a model call. Default true.')
  introduce?: boolean;
}

export class UpdateAgent extends OfAgent {
  @Field(AgentFile, 'The whole profile, as agent.get gives it. The name stays.') profile!: AgentFile;
  @Optional([SkillFile], SKILLS) skills?: SkillFile[];
}

export class AgentAddress {
  @Field(text()) team!: string;
  @Field(text()) agent!: string;
}

export class SavedAgent extends AgentAddress {
  @Field([text()], 'Its models and tools that cannot work yet, and why.') warnings!: string[];
  @Optional(id, 'The chain in which it introduces itself.') chain?: number;
}

export class ExportedAgent {
  @Field(AgentFile) profile!: AgentFile;
  @Field([SkillFile], "Those of its team's skills that it has.") skills!: SkillFile[];
  @Field([NoteView]) memory!: NoteView[];
}

export class FindAgent {
  @Field(address, '`team/name`, or a bare name: the one in the default team, or else the only one.') address!: string;
}

export class MoveAgent extends OfAgent {
  @Field(name, 'The team to move it to.') to!: string;
}

export class WriteNote extends OfAgent {
  @Field(text({ min: 1, max: LONGEST_NOTE_NAME })) name!: string;
  @Field(text(), 'An empty text deletes the note.') text!: string;
}

export class SetEdges extends OfTeam {
  @Optional([EdgeFile], 'Left out: everyone may wake everyone.') edges?: EdgeFile[];
}

export class OfEdge extends OfTeam {
  @Field(name) from!: string;
  @Field(name) to!: string;
}

export class SetEdge extends OfEdge {
  @Optional(text({ max: 200 }), 'What the sender should wake the recipient for.') label?: string;
}

const SESSION = 'A plain session, which begins with its first message. Default: the Bot Chat.';

export class SendToBot extends OfAgent {
  @Field(text({ min: 1 }), 'A message, or one of the commands /new, /reset and /compact.') text!: string;
  @Optional(name, SESSION) session?: string;
  @Optional([GivenFile]) attachments?: GivenFile[];
  @Optional(object, 'Goes to every outside tool of the chain. No model can change it.') metadata?: JsonObject;
  @Optional(object, "A JSON Schema that the chain's result must match.") output_schema?: JsonObject;
}

export class SentToBot {
  @Field(text()) thread!: string;
  @Optional(id, "The message's ID. A command has none.") id?: number;
  @Optional(id, 'The chain that it started.') chain?: number;
  @Optional(text(), 'After /new or /reset in a plain session: the session to go on in.') session?: string;
}

export class AgentPageRequest extends OfAgent {
  @Optional(text({ max: 500 }), 'The `next` of the previous page.') after?: string;
  @Optional(integer({ min: 1, max: 1000 }), 'Default 100.') limit?: number;
}

export class ListBotMessages extends AgentPageRequest {
  @Optional(name, SESSION) session?: string;
  @Optional(flag, 'Start with the latest page, and page backwards.') latest?: boolean;
}

export class OfThread extends OfTeam {
  @Field(thread, '`main`, or the thread of a bot, a session or a room.') thread!: string;
}

const KINDS = ['team', 'bot', 'room'] as const;

export class ListContacts extends PageRequest {
  @Optional(oneOf(KINDS), 'Only this kind.') kind?: (typeof KINDS)[number];
  @Optional(name, "Only this team's.") team?: string;
}

export class LastMessageView {
  @Field(id) id!: number;
  @Field(text()) author!: string;
  @Field(text(), 'Its beginning.') text!: string;
  @Field(time) time!: string;
}

export class ContactView {
  @Field(oneOf([...KINDS, 'session'])) kind!: (typeof KINDS)[number] | 'session';
  @Field(text()) name!: string;
  @Field(text(), 'The team whose log holds it.') team!: string;
  @Field(text(), 'For message.list and thread.read.') thread!: string;
  @Optional(text()) title?: string;
  @Optional(text()) description?: string;
  @Field(text(), 'An emoji, or an image as a data: URL.') avatar!: string;
  @Optional(flag, 'It is Agent Father.') father?: boolean;
  @Optional(LastMessageView) last?: LastMessageView;
  @Field(integer(), 'Messages since a person last read or wrote here. It stops at 100.') unread!: number;
  @Field(flag, 'A mark or an approval waits here.') needs_you!: boolean;
}

export class ContactPage extends Page {
  @Field([ContactView]) items!: ContactView[];
}

export class InboxItem {
  @Field(oneOf(['approval', ...MARK_REASONS])) reason!: string;
  @Field(text()) team!: string;
  @Optional(text()) thread?: string;
  @Field(text()) text!: string;
  @Field(time) time!: string;
  @Optional(id) message?: number;
  @Optional(id, 'For approval.get and approval.decide. Anything else goes with team.dismiss, or when you answer.')
  approval?: number;
  @Optional(text(), 'Whose screen it is about.') agent?: string;
}

export class InboxPage extends Page {
  @Field([InboxItem]) items!: InboxItem[];
}

const AGENT = '/v1/teams/{team}/agents/{agent}';
const editing = { scope: 'team', role: 'owner', input: OfAgent, output: Done } as const;
const reading = { scope: 'team', role: 'viewer' } as const;

export const botOperations = {
  'agent.create': operation({
    ...editing,
    summary: 'Add an agent to a team: a new one, a clone, or one that was exported.',
    http: 'POST /v1/teams/{team}/agents',
    input: CreateAgent,
    output: SavedAgent,
  }),
  'agent.update': operation({
    ...editing,
    summary: "Replace an agent's profile.",
    http: `PUT ${AGENT}`,
    input: UpdateAgent,
    output: SavedAgent,
  }),
  'agent.delete': operation({
    ...editing,
    summary: 'Stop and delete an agent, with its memory and conversations. The log is kept.',
    http: `DELETE ${AGENT}`,
  }),
  'agent.export': operation({
    ...reading,
    summary: "Give an agent's profile, skills and memory, as agent.create takes them.",
    http: `GET ${AGENT}/export`,
    input: OfAgent,
    output: ExportedAgent,
  }),
  'agent.move': operation({
    ...editing,
    summary: 'Move an idle agent to another team, with its profile, memory, routines and conversations.',
    http: `POST ${AGENT}/move`,
    input: MoveAgent,
    output: SavedAgent,
  }),
  'agent.find': operation({
    summary: 'Say which team an agent is in.',
    http: 'GET /v1/agents/find',
    role: 'viewer',
    scope: 'account',
    input: FindAgent,
    output: AgentAddress,
  }),
  'memory.write': operation({
    ...editing,
    summary: "Write or delete a note in an agent's memory.",
    http: `PUT ${AGENT}/memory`,
    input: WriteNote,
  }),
  'edge.replace': operation({
    ...editing,
    summary: "Replace all of a team's edges.",
    http: 'PUT /v1/teams/{team}/edges',
    input: SetEdges,
  }),
  'edge.set': operation({
    ...editing,
    summary: 'Let one member wake another, or change the label of that edge.',
    http: 'PUT /v1/teams/{team}/edges/{from}/{to}',
    input: SetEdge,
  }),
  'edge.delete': operation({
    ...editing,
    summary: 'Take an edge away.',
    http: 'DELETE /v1/teams/{team}/edges/{from}/{to}',
    input: OfEdge,
  }),
  'bot.send': operation({
    summary: 'Write to an agent in its Bot Chat or a plain session, which starts a chain.',
    http: `POST ${AGENT}/messages`,
    role: 'member',
    scope: 'team',
    input: SendToBot,
    output: SentToBot,
  }),
  'bot.messages': operation({
    ...reading,
    summary: "Read an agent's Bot Chat or one of its plain sessions.",
    http: `GET ${AGENT}/messages`,
    input: ListBotMessages,
    output: MessagePage,
  }),
  'session.list': operation({
    ...reading,
    summary: "List an agent's plain sessions, the latest first.",
    http: `GET ${AGENT}/sessions`,
    input: AgentPageRequest,
    output: ContactPage,
  }),
  'thread.read': operation({
    summary: "Mark a conversation as read, for all of the account's people.",
    http: 'POST /v1/teams/{team}/read',
    role: 'member',
    scope: 'team',
    input: OfThread,
    output: Done,
  }),
  'contact.list': operation({
    summary: "List the account's teams, bots and rooms by name, with last message, unread count and needs you.",
    http: 'GET /v1/contacts',
    role: 'viewer',
    scope: 'account',
    input: ListContacts,
    output: ContactPage,
  }),
  'inbox.list': operation({
    summary: 'List all that waits for a person in any team, oldest first.',
    http: 'GET /v1/inbox',
    role: 'viewer',
    scope: 'account',
    input: PageRequest,
    output: InboxPage,
  }),
};
