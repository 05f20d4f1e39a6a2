export { declaredRoutineProblems, type DeclaredRoutine } from './declared.js';
export { RUN_STATUSES } from './events.js';
export type { Routine, RoutineEvents, RoutineInputs, RoutinePlan, RunStatus } from './events.js';
export { readTime } from './phrases.js';
export { MAX_PROMPT_LENGTH, nextOnResume, requireRoutine, routinesOfMember } from './routines.js';
export { DEFAULT_ZONE, firingsFrom, firstFiring, requireZone } from './schedules.js';
