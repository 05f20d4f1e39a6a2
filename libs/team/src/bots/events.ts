import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import type { Mark } from '../attention/events.js';
import { adoptSpending } from '../budgets/ledger.js';
import type { Spending } from '../budgets/meter.js';
import type { ChatInputs } from '../chat/events.js';
import type { Attachment, DeclaredSkill } from '../equipment/workbench.js';
import type { Note } from '../memory/events.js';
import type { Edge, Profile, Settings } from '../roster/events.js';
import { memberOf } from '../roster/members.js';
import type { CarriedRoutine } from '../routines/carrying.js';
import type { Team } from '../team.js';

export interface BotState {
  /** The folded names of the members that the last team file listed. */
  declared: Set<string>;
  /** The names of that file's skills. Any other came with an agent, and goes when nobody has it. */
  declaredSkills: Set<string>;
  /** By member ID: those whose letter is on its way to another team. */
  leaving: Map<Seq, { to: string; wasPaused: boolean }>;
  /** By member ID, for those that moved in: the identity that they were born with. */
  identities: Map<Seq, string>;
  /** By folded name: the team that each of the latest to leave has moved to. */
  departed: Map<string, string>;
  /** The open chains whose one turn only summarises its transcript. */
  compacting: Set<Seq>;
}

export function emptyBotState(): BotState {
  return {
    declared: new Set(),
    declaredSkills: new Set(),
    leaving: new Map(),
    identities: new Map(),
    departed: new Map(),
    compacting: new Set(),
  };
}

/** An agent apart from any team. `skills` are those of its team's that it uses. */
export interface Belongings {
  profile: Profile;
  skills?: DeclaredSkill[];
  memory?: Note[];
}

export interface CarriedMessage {
  author: string;
  text: string;
  time: Instant;
  notice?: true;
  scripted?: true;
  attachments?: Attachment[];
  unread?: true;
}

/** The Bot Chat or a session of an agent that moves. `context` is its transcript there, as text. */
export interface CarriedChat {
  session?: string;
  messages: CarriedMessage[];
  context?: string;
}

export interface Luggage {
  chats: CarriedChat[];
  /** What does not go along, in sentences. */
  left?: string[];
}

export interface MoveLetter extends Belongings {
  type: 'move';
  from: string;
  identity: string;
  routines: CarriedRoutine[];
  chats: CarriedChat[];
  marks: Mark[];
  paused: boolean;
  turns: number;
  spent: Spending;
}

export type BotLetter = MoveLetter;

type PersonsMessage = Omit<ChatInputs['message.received'], 'thread' | 'to'>;

export interface BotInputs {
  /** `edges` are added to those of a team that lists them. */
  'agent_create.requested': Belongings & { introduce?: boolean; edges?: Edge[] };
  'agent_change.requested': { agent: string } & Omit<Belongings, 'memory'>;
  'agent_delete.requested': { agent: string };
  /** `turns` is how many turns the agent had ended when its conversations were read. */
  'agent_move.requested': { agent: string; to: string; identity: string; turns: number } & Luggage;
  'team_configure.requested': Settings;
  'note_write.requested': { agent: string } & Note;
  /** Null lets everyone wake everyone. */
  'edges_change.requested': { edges: Edge[] | null } | { add: Edge } | { remove: Edge };
  'bot_message.received': PersonsMessage & { agent: string; session?: string };
  /** The account's people have seen the thread up to here. */
  'thread.read': { thread: string };
}

export interface BotEvents extends BotInputs {
  'compaction.queued': { agent: string };
  'compaction.ended': Record<string, never>;
  'session.named': { agent: string; session: string };
  'move.started': { agent: string; to: string } & Pick<Luggage, 'left'>;
  /** Without `refused`, the other team has the agent now. */
  'move.ended': { agent: string; to: string; refused?: string };
  'move.arrived': { agent: string; from: string; identity: string; turns: number; spent: Spending };
  'session.carried': { agent: string; session: string };
  'message.carried': CarriedMessage & { thread: string };
  /** The agent's transcript in the thread begins with this text. */
  'context.carried': { agent: string; thread: string; text: string };
}

const MOST_DEPARTED = 1000;

const nothing = (): void => undefined;

export const evolveBots: Evolvers<Team, BotEvents> = {
  'agent_create.requested': nothing,
  'agent_change.requested': nothing,
  'agent_delete.requested': nothing,
  'agent_move.requested': nothing,
  'team_configure.requested': nothing,
  'note_write.requested': nothing,
  'edges_change.requested': nothing,
  'bot_message.received': nothing,
  'thread.read': nothing,
  'session.named': nothing,
  'session.carried': nothing,
  'message.carried': nothing,
  'context.carried': nothing,
  'compaction.queued'({ bots }, _, { chain }) {
    bots.compacting.add(known(chain, 'chain'));
  },
  'compaction.ended'({ bots }, _, { chain }) {
    bots.compacting.delete(known(chain, 'chain'));
  },
  'move.started'(team, { agent, to }) {
    const { id, paused } = memberOf(team, agent);
    team.bots.leaving.set(id, { to, wasPaused: paused });
  },
  'move.ended'(team, { agent, to, refused }) {
    const { id, key } = memberOf(team, agent);
    const { leaving, departed } = team.bots;
    leaving.delete(id);
    if (refused !== undefined) return;
    departed.delete(key);
    if (departed.set(key, to).size > MOST_DEPARTED) departed.delete(known(departed.keys().next().value, 'agent'));
  },
  'move.arrived'(team, { agent, identity, turns, spent }) {
    const member = memberOf(team, agent);
    member.turnsEnded = turns;
    adoptSpending(team, member, spent);
    team.bots.identities.set(member.id, identity);
  },
};
