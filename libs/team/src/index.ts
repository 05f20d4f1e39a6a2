export type { Gate, Verdict } from './approvals/events.js';
export type {
  AnswerPart,
  Call,
  CallFailure,
  Debt,
  OutsideTraits,
  SearchBill,
  ToolCall,
  Usage,
} from './calls/events.js';
export { unknownOutcome } from './calls/abandon.js';
export { CUT_OFF, textOf } from './calls/results.js';
export { argumentsOf } from './calls/tool-calls.js';
export { chainStatus } from './chains/ending.js';
export type { Chain, ChainEnding, ChainUsage } from './chains/events.js';
export { OUTCOMES, wakes, type Outcome } from './chat/events.js';
export { chatRead, type ChatReadArguments } from './chat/tools.js';
export { rehearse, teamRules } from './decide.js';
export { EVENT_TYPES, eventOf } from './events.js';
export type { TeamEvent, TeamEvents, TeamInput, TeamInputs } from './events.js';
export { definitionOf, definitionProblems, edgesOf, type Problem } from './roster/definition.js';
export type { Edge, Profile, Settings, TeamDefinition } from './roster/events.js';
export * from './roster/limits.js';
export { edgeLabel, findMember, requireMember, requireRealTeam } from './roster/members.js';
export { DEFAULT_TEAM, fold, nameProblem, USER } from './roster/names.js';
export { MAX_KEY_LENGTH, requireEntry } from './state/state.js';
export { blockersOf } from './tasks/dependencies.js';
export { isSettled, SETTLED_KEPT, TASK_STATUSES, type Task, type TaskStatus } from './tasks/events.js';
export { requireTask, TASK_TEXT_LIMITS, type TaskLine } from './tasks/tasks.js';
export { MAIN_THREAD, type Member, type Metadata, type Team } from './team.js';
export { BUILT_IN_TOOLS, COMPOSER, isEquipped, needsApproval, TEAM_TOOLS } from './tools/catalog.js';
export { DEFAULT_TOOLSETS, type ToolSpec } from './tools/tool.js';
export type { Turn, TurnOutcome } from './turns/events.js';
export { WAKE_REASONS, type WakeReason } from './wakes/events.js';
export { isOffer, type Held } from './remote/events.js';
export { findHeld, offeredTurn, requireHeld } from './remote/leases.js';
export type { Step } from './calls/events.js';
export * from './budgets/index.js';
export * from './bots/index.js';
export * from './helpers/index.js';
export * from './routines/index.js';
export * from './rooms/index.js';
export * from './deliveries/index.js';
export * from './peers/index.js';
export * from './missions/index.js';
export * from './screens/index.js';
export * from './conversations.js';
export type { Errand, ErrandOutcome } from './errands/events.js';
export * from './equipment/connectors.js';
export * from './equipment/workbench.js';
