import { known, Refusal, requireNewLetter, type Letter } from '#lib/rules';
import { bots } from './bots/rules.js';
import { credit } from './budgets/rules.js';
import type { Capability } from './capability.js';
import type { Timer } from './deadlines.js';
import { deliveries } from './deliveries/rules.js';
import type { Errand, ErrandOutcome } from './errands/events.js';
import type { LetterToTeam, TeamEvent, TeamEvents } from './events.js';
import { helpers } from './helpers/rules.js';
import { missions } from './missions/rules.js';
import { peers } from './peers/rules.js';
import { rooms } from './rooms/rules.js';
import { routines } from './routines/rules.js';
import { screens } from './screens/rules.js';
import type { TeamDecision } from './team.js';

const ALL: Capability[] = [credit, bots, helpers, routines, rooms, deliveries, peers, missions, screens];

export const capabilityInputs = {
  ...credit.inputs,
  ...bots.inputs,
  ...helpers.inputs,
  ...routines.inputs,
  ...rooms.inputs,
  ...deliveries.inputs,
  ...peers.inputs,
  ...missions.inputs,
  ...screens.inputs,
  'letter.declined'({ state }: TeamDecision, letter: TeamEvents['letter.declined']): void {
    if (state.seq === 0) throw new Refusal('not_found', 'This team has never existed.');
    requireNewLetter(state.mail, letter);
  },
};

type Rule = (d: TeamDecision, ...facts: unknown[]) => void;

function rulesByKey(table: 'reactions' | 'timers' | 'errands' | 'letters'): Map<string, Rule[]> {
  const rules = new Map<string, Rule[]>();
  for (const [key, rule] of ALL.flatMap((capability) => Object.entries(capability[table] ?? {})))
    rules.set(key, [...(rules.get(key) ?? []), rule as Rule]);
  return rules;
}

const REACTIONS = rulesByKey('reactions');
const TIMERS = rulesByKey('timers');
const ERRANDS = rulesByKey('errands');
const LETTERS = rulesByKey('letters');

export const RELEASES: ReadonlySet<string> = new Set(ALL.flatMap(({ releases = [] }) => releases));

export function react(d: TeamDecision, event: TeamEvent): void {
  const reactions = REACTIONS.get(event.type);
  if (reactions) d.because(event.seq, () => reactions.forEach((reaction) => reaction(d, event)));
}

export function ring(d: TeamDecision, timer: Timer): void {
  for (const rule of known(TIMERS.get(timer.kind), 'timer')) rule(d, timer);
}

export function concludeErrand(d: TeamDecision, errand: Errand, outcome: ErrandOutcome): void {
  for (const rule of known(ERRANDS.get(errand.job), 'errand')) rule(d, errand, outcome);
}

export function readLetter(d: TeamDecision, body: LetterToTeam, id: number): void {
  for (const rule of known(LETTERS.get((body as { type: string }).type), 'letter')) rule(d, body, id);
}

export function takeReceipt(d: TeamDecision, letter: Letter, refused: string | undefined): void {
  for (const capability of ALL) capability.receipt?.(d, letter as Letter<TeamEvents['letter.sent']['body']>, refused);
}

export function dissolve(d: TeamDecision): void {
  for (const capability of ALL) capability.dissolve?.(d);
}
