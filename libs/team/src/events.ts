import type { LetterToAccount } from '#lib/account';
import {
  evolveLetters,
  type EventOf,
  type Evolvers,
  type InputOf,
  type LetterEvents,
  type LetterInputs,
} from '#lib/rules';
import { evolveApprovals, type ApprovalEvents, type ApprovalInputs } from './approvals/events.js';
import { evolveAsks, type AskEvents } from './asks/events.js';
import { evolveAttention, type AttentionEvents, type AttentionInputs } from './attention/events.js';
import { evolveCalls, type CallEvents, type CallInputs } from './calls/events.js';
import { evolveChains, type ChainEvents, type ChainInputs } from './chains/events.js';
import { evolveChat, type ChatEvents, type ChatInputs } from './chat/events.js';
import { evolveMemory, type MemoryEvents } from './memory/events.js';
import { evolveRemote, type RemoteEvents, type RemoteInputs } from './remote/events.js';
import { evolveErasure, type ErasureInputs } from './roster/erasure.js';
import { evolveRoster, type RosterEvents, type RosterInputs } from './roster/events.js';
import { evolveFork, type ForkInputs } from './roster/fork.js';
import { evolveState, type StateEvents, type StateInputs } from './state/events.js';
import { evolveTasks, type TaskEvents, type TaskInputs } from './tasks/events.js';
import { evolveCredit, type CreditEvents, type CreditInputs, type CreditLetter } from './budgets/events.js';
import { evolveBots, type BotEvents, type BotInputs, type BotLetter } from './bots/events.js';
import { evolveHelpers, type HelperEvents, type HelperInputs } from './helpers/events.js';
import { evolveRoutines, type RoutineEvents, type RoutineInputs } from './routines/events.js';
import { evolveRooms, type RoomEvents, type RoomInputs } from './rooms/events.js';
import {
  evolveDeliveries,
  type DeliveryEvents,
  type DeliveryInputs,
  type DeliveryLetter,
} from './deliveries/events.js';
import { evolvePeers, type PeerEvents, type PeerInputs } from './peers/events.js';
import { evolveMissions, type MissionEvents, type MissionInputs } from './missions/events.js';
import { evolveScreens, type ScreenEvents, type ScreenInputs } from './screens/events.js';
import { evolveErrands, type ErrandEvents, type ErrandInputs } from './errands/events.js';
import type { Team } from './team.js';
import { evolveTurns, type TurnEvents } from './turns/events.js';
import { evolveWakes, type WakeEvents } from './wakes/events.js';

interface DeadlineInputs {
  /** It is about the team's earliest deadline. */
  'deadline.passed': Record<string, never>;
}

/** What a team can be sent, by another team or by its account. */
export type LetterToTeam = CreditLetter | BotLetter | DeliveryLetter;

export interface TeamInputs
  extends
    RosterInputs,
    ForkInputs,
    ErasureInputs,
    ChatInputs,
    ChainInputs,
    CallInputs,
    StateInputs,
    TaskInputs,
    ApprovalInputs,
    AttentionInputs,
    RemoteInputs,
    CreditInputs,
    BotInputs,
    HelperInputs,
    RoutineInputs,
    RoomInputs,
    DeliveryInputs,
    PeerInputs,
    MissionInputs,
    ScreenInputs,
    ErrandInputs,
    LetterInputs<LetterToTeam>,
    DeadlineInputs {}

export interface TeamEvents
  extends
    RosterEvents,
    ForkInputs,
    ErasureInputs,
    ChatEvents,
    ChainEvents,
    WakeEvents,
    AskEvents,
    TurnEvents,
    CallEvents,
    StateEvents,
    TaskEvents,
    MemoryEvents,
    ApprovalEvents,
    AttentionEvents,
    RemoteEvents,
    CreditEvents,
    BotEvents,
    HelperEvents,
    RoutineEvents,
    RoomEvents,
    DeliveryEvents,
    PeerEvents,
    MissionEvents,
    ScreenEvents,
    ErrandEvents,
    LetterEvents<LetterToAccount | LetterToTeam, LetterToTeam>,
    DeadlineInputs {}

export type TeamInput<Type extends keyof TeamInputs = keyof TeamInputs> = InputOf<TeamInputs, Type>;
export type TeamEvent<Type extends keyof TeamEvents = keyof TeamEvents> = EventOf<TeamEvents, Type>;

const core = {
  ...evolveRoster,
  ...evolveFork,
  ...evolveErasure,
  ...evolveChat,
  ...evolveChains,
  ...evolveWakes,
  ...evolveAsks,
  ...evolveTurns,
  ...evolveCalls,
  ...evolveState,
  ...evolveTasks,
  ...evolveMemory,
  ...evolveApprovals,
  ...evolveAttention,
  ...evolveRemote,
  ...evolveLetters,
  'deadline.passed': (): void => undefined,
};

const evolvers: Evolvers<Team, TeamEvents> = {
  ...core,
  ...evolveErrands,
  ...evolveCredit,
  ...evolveBots,
  ...evolveHelpers,
  ...evolveRoutines,
  ...evolveRooms,
  ...evolveDeliveries,
  ...evolvePeers,
  ...evolveMissions,
  ...evolveScreens,
};

export const CORE_EVENT_TYPES = Object.keys(core);
export const EVENT_TYPES = Object.keys(evolvers) as (keyof TeamEvents)[];

export function evolve<Type extends keyof TeamEvents>(team: Team, event: TeamEvent<Type>): void {
  const apply = evolvers[event.type] as Evolvers<Team, TeamEvents>[Type] | undefined;
  if (!apply)
    throw new Error(`Event ${event.seq} has the type ${event.type}, which this version of Muster does not know.`);
  team.seq = event.seq;
  team.time = event.time;
  apply(team, event.data, event);
}

/** The first event of a type among those that one input gave. */
export function eventOf<Type extends keyof TeamEvents>(events: TeamEvent[], type: Type): TeamEvent<Type> | undefined {
  return events.find((event) => event.type === type) as TeamEvent<Type> | undefined;
}
