import { listed } from '#lib/json';
import { Refusal, type Instant, type Seq } from '#lib/rules';
import { requireMember, requireSettled } from '../roster/members.js';
import { fold, nameProblem } from '../roster/names.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { about, type Routine, type RoutineInputs, type RoutineName, type RoutinePlan } from './events.js';
import { DEFAULT_ZONE, firstFiring, scheduleOf, type Timing } from './schedules.js';

export const MAX_PROMPT_LENGTH = 20_000;
export const MOST_ROUTINES = 100;

export function routinesOfMember(team: Team, member: Member): Routine[] {
  return [...(team.routines.byMember.get(member.id) ?? [])];
}

export function findRoutine(team: Team, member: Member, name: string): Routine | undefined {
  const key = fold(name);
  return routinesOfMember(team, member).find((routine) => fold(routine.name) === key);
}

export function requireRoutine(team: Team, { agent, routine: name }: RoutineName): Routine {
  const member = requireMember(team, agent);
  const routine = findRoutine(team, member, name);
  if (routine) return routine;
  const names = listed(routinesOfMember(team, member).map((other) => other.name));
  throw new Refusal('not_found', `${member.name} has no routine ${JSON.stringify(name)}. Its routines: ${names}.`);
}

/** A bot that is moving has packed its routines, so a change now would be lost. */
export function requireChangeable(team: Team, name: RoutineName): Routine {
  const routine = requireRoutine(team, name);
  requireSettled(team, routine.member);
  return routine;
}

function requireFreeName(team: Team, member: Member, name: string, own?: Routine): void {
  const problem = nameProblem(name);
  if (problem) throw new Refusal('invalid', `The name of a routine ${problem}.`);
  const twin = findRoutine(team, member, name);
  if (twin && twin !== own)
    throw new Refusal(
      'conflict',
      `${member.name} already has a routine ${JSON.stringify(twin.name)}. Choose another name.`,
    );
}

export function planOf({ name, schedule, time_zone, prompt, paused, next, declared }: RoutinePlan): RoutinePlan {
  return { name, schedule, time_zone, prompt, paused, next, declared };
}

export function addRoutine(d: TeamDecision, member: Member, plan: RoutinePlan, chain: Seq | null = null): void {
  d.accept();
  d.emit('routine.saved', { routine: d.state.seq + 1, agent: member.name, ...planOf(plan), created: true }, chain);
}

export function changeRoutine(d: TeamDecision, routine: Routine, plan: RoutinePlan): void {
  const failures = routine.paused && !plan.paused ? 0 : routine.failures;
  d.emit('routine.saved', { ...about(routine), ...planOf(plan), failures: failures || undefined });
}

type Creation = RoutineInputs['routine_create.requested'];

/** What creating the routine would save, and the spent one that would make room for it. */
export function judgeCreation(
  team: Team,
  request: Creation,
  now: Instant,
): { member: Member; plan: RoutinePlan; spent?: Routine } {
  const { agent, name, schedule, prompt, time_zone = DEFAULT_ZONE, paused = false } = request;
  const member = requireMember(team, agent);
  requireSettled(team, member);
  requireFreeName(team, member, name);
  const plan = { name, schedule, time_zone, prompt, paused, next: firstFiring({ schedule, time_zone }, now) };
  const own = routinesOfMember(team, member);
  if (own.length < MOST_ROUTINES) return { member, plan };
  // Reminders that have fired would otherwise fill the list.
  const spent = own.find(({ next, run, declared }) => next === null && !run && !declared);
  if (spent) return { member, plan, spent };
  throw new Refusal('over_limit', `${member.name} has ${MOST_ROUTINES} routines, which is the limit. Delete one.`);
}

export function createRoutine(d: TeamDecision, request: Creation, chain?: Seq): RoutinePlan {
  const { member, plan, spent } = judgeCreation(d.state, request, d.now);
  if (spent) d.emit('routine.deleted', about(spent), chain);
  addRoutine(d, member, plan, chain);
  return plan;
}

export function updateRoutine(d: TeamDecision, request: RoutineInputs['routine_update.requested']): void {
  const routine = requireChangeable(d.state, request);
  const { name = routine.name, prompt = routine.prompt } = request;
  const { schedule = routine.schedule, time_zone = routine.time_zone } = request;
  requireFreeName(d.state, routine.member, name, routine);
  const timing = { schedule, time_zone };
  // To give a reminder that has fired its "in 30m" again is to set it again.
  const stays = isTimedAs(routine, timing) && (routine.next !== null || request.schedule === undefined);
  changeRoutine(d, routine, {
    ...routine,
    ...timing,
    name,
    prompt,
    next: stays ? routine.next : firstFiring(timing, d.now),
  });
}

export function isTimedAs(routine: Timing, { schedule, time_zone }: Timing): boolean {
  return routine.schedule === schedule && routine.time_zone === time_zone;
}

/** A pause is no downtime, so a routine that repeats does not catch up. One that fires once still owes that. */
export function nextOnResume(routine: RoutinePlan, now: Instant): Instant | null {
  const schedule = scheduleOf(routine);
  const { next } = routine;
  return next !== null && next <= now && schedule.repeats ? schedule.next(next, now) : next;
}
