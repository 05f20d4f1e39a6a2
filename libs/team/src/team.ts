import type { JsonObject } from '#lib/json';
import { emptyMail, type Decision, type Instant, type Mail, type Seq } from '#lib/rules';
import type { Gate } from './approvals/events.js';
import type { Ask } from './asks/events.js';
import type { Mark } from './attention/events.js';
import type { Chain } from './chains/events.js';
import type { Cooldown } from './chat/events.js';
import { emptyBotState, type BotState } from './bots/events.js';
import { emptyHelperState, type HelperState } from './helpers/events.js';
import { emptyRoutineState, type RoutineState } from './routines/events.js';
import { emptyRoomState, type RoomState } from './rooms/events.js';
import { emptyDeliveryState, type DeliveryState } from './deliveries/events.js';
import { emptyPeerState, type PeerState } from './peers/events.js';
import { emptyMissionState, type MissionState } from './missions/events.js';
import { emptyScreenState, type ScreenState } from './screens/events.js';
import { emptyLedger, type Ledger } from './budgets/ledger.js';
import type { Workplace } from './equipment/workbench.js';
import type { Errand } from './errands/events.js';
import type { Deadline } from './deadlines.js';
import type { TeamEvents } from './events.js';
import type { Policy } from './policy.js';
import type { Profile, Settings } from './roster/events.js';
import { DEFAULT_LIMITS, DEFAULT_DAILY_TOKENS } from './roster/limits.js';
import type { SharedState } from './state/events.js';
import type { Board, Task } from './tasks/events.js';
import type { Turn } from './turns/events.js';
import type { Wake } from './wakes/events.js';

export type TeamDecision = Decision<Team, TeamEvents>;

/** What open work needs to know. History lives in the log, so this does not grow with it. */
export interface Team {
  seq: Seq;
  time: Instant;
  /** The event that created the team, or 0 while there is none. Anything earlier belongs to a deleted namesake. */
  born: Seq;
  /** The last event that changed the settings, the members or the edges. */
  revised: Seq;
  settings: Settings;
  policy: Policy;
  paused: boolean;
  /** By folded name. */
  members: Map<string, Member>;
  /** The lengths of the folded names, longest first, for finding mentions. */
  nameLengths: number[];
  /** Label by folded sender and recipient. Null when everyone may wake everyone. */
  edges: Map<string, Map<string, string>> | null;
  chains: Map<Seq, Chain>;
  turns: Map<Seq, Turn>;
  asks: Map<Seq, Ask>;
  gates: Map<Seq, Gate>;
  /** In the order in which they began. */
  cooldowns: Map<string, Cooldown>;
  state: SharedState;
  tasks: Board;
  budget: Ledger;
  needsYou: Map<string, Mark>;
  /** The latest outside calls that may or may not have taken effect, until the same call has succeeded. */
  uncertain: Set<string>;
  mail: Mail;
  errands: Map<Seq, Errand>;
  bots: BotState;
  helpers: HelperState;
  routines: RoutineState;
  rooms: RoomState;
  deliveries: DeliveryState;
  peers: PeerState;
  mission: MissionState;
  screens: ScreenState;
  /** Earliest last, so that the short waits, which come and go, do not move the long ones. */
  deadlines: Deadline[];
}

export interface Member {
  /** A later member of the same name has another ID, and inherits nothing. */
  id: Seq;
  name: string;
  key: string;
  profile: Profile;
  paused: boolean;
  /** Queued wakes by thread, in order of arrival. */
  queue: Map<string, Wake[]>;
  /** How many wakes are queued or deferred. */
  waiting: number;
  /** Threads that have wakes and no turn. */
  ready: Set<string>;
  /** By thread. */
  turns: Map<string, Turn>;
  /** Turns that can go on as soon as the member may work. */
  parked: Set<Turn>;
  /** How many turns count against the limit on conversations. */
  working: number;
  turnsEnded: number;
  /** Where each private note was written, and its text. */
  notes: Map<string, { seq: Seq; text: string }>;
  tasks: Set<Task>;
  /** The digests of the front of its prompt, as last logged. */
  front: string[];
  workplace?: Workplace;
}

export type Metadata = JsonObject;

export const MAIN_THREAD = 'main';

export function emptyTeam(): Team {
  return {
    seq: 0,
    time: 0,
    born: 0,
    revised: 0,
    settings: { name: '', limits: DEFAULT_LIMITS, daily_tokens: DEFAULT_DAILY_TOKENS },
    policy: {},
    paused: false,
    members: new Map(),
    nameLengths: [],
    edges: null,
    chains: new Map(),
    turns: new Map(),
    asks: new Map(),
    gates: new Map(),
    cooldowns: new Map(),
    state: { entries: new Map(), deleted: new Map(), bytes: 0 },
    tasks: { count: 0, byId: new Map(), open: new Set(), settled: new Set() },
    budget: emptyLedger(),
    needsYou: new Map(),
    uncertain: new Set(),
    mail: emptyMail(),
    errands: new Map(),
    bots: emptyBotState(),
    helpers: emptyHelperState(),
    routines: emptyRoutineState(),
    rooms: emptyRoomState(),
    deliveries: emptyDeliveryState(),
    peers: emptyPeerState(),
    mission: emptyMissionState(),
    screens: emptyScreenState(),
    deadlines: [],
  };
}
