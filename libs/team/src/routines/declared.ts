import { isDeepStrictEqual } from 'node:util';
import { listed } from '#lib/json';
import { Refusal, type Instant } from '#lib/rules';
import type { Problem } from '../roster/definition.js';
import type { TeamDefinition } from '../roster/events.js';
import { findMember } from '../roster/members.js';
import { fold, nameProblem } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import { about, type Routine, type RoutinePlan } from './events.js';
import { addRoutine, changeRoutine, findRoutine, isTimedAs, MOST_ROUTINES, nextOnResume, planOf } from './routines.js';
import { DEFAULT_ZONE, firstFiring, requireZone, scheduleOf, type Timing } from './schedules.js';

export interface DeclaredRoutine {
  name: string;
  agent: string;
  schedule: string;
  prompt: string;
  time_zone?: string;
  paused?: boolean;
}

/** Every routine, however it was made, but for reminders that have fired: elsewhere they would fire again. */
export function routinesOf(team: Team): DeclaredRoutine[] | undefined {
  const routines = [...team.routines.all.values()].filter(({ next }) => next !== null);
  if (routines.length === 0) return undefined;
  return routines.map(({ name, member, schedule, prompt, time_zone, paused }) => ({
    name,
    agent: member.name,
    schedule,
    time_zone,
    prompt,
    paused: paused || undefined,
  }));
}

function timingOf({ schedule, time_zone = DEFAULT_ZONE }: DeclaredRoutine): Timing {
  return { schedule, time_zone };
}

function refusalOf(attempt: () => unknown): string | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

export function declaredRoutineProblems({ agents, routines = [] }: TeamDefinition): Problem[] {
  const taken = new Map(agents.map(({ name }) => [fold(name), new Set<string>()]));
  return routines.flatMap((routine, index) => {
    const { name, agent } = routine;
    const timing = timingOf(routine);
    const own = taken.get(fold(agent));
    const misnamed = own?.has(fold(name)) ? `is the name of an earlier routine of ${agent}` : nameProblem(name);
    const time_zone = refusalOf(() => requireZone(timing.time_zone));
    const messages = {
      name: misnamed && `${JSON.stringify(name)} ${misnamed}.`,
      agent: own
        ? own.add(fold(name)).size > MOST_ROUTINES && `An agent has at most ${MOST_ROUTINES} routines.`
        : `${JSON.stringify(agent)} is not a member. Members: ${listed(agents.map((one) => one.name))}.`,
      time_zone,
      // Whether a time has passed is for the moment of applying to say.
      schedule: !time_zone && refusalOf(() => firstFiring(timing, 0)),
    };
    return Object.entries(messages).flatMap(([key, message]) =>
      message ? { path: ['routines', index, key], message } : [],
    );
  });
}

/** Refuses a definition that would add a routine which can never fire. One that is there already may have fired. */
export function requireFirable(team: Team, { routines = [] }: TeamDefinition, now: Instant): void {
  for (const [index, declared] of routines.entries()) {
    const member = findMember(team, declared.agent);
    const routine = member && findRoutine(team, member, declared.name);
    if (declared.paused || (routine && isTimedAs(routine, timingOf(declared)))) continue;
    const message = refusalOf(() => firstFiring(timingOf(declared), now));
    if (message)
      throw new Refusal('invalid', message, { problems: [{ path: ['routines', index, 'schedule'], message }] });
  }
}

/** Changes only what differs, and removes only what an earlier file declared. */
export function applyRoutines(d: TeamDecision, { routines = [] }: TeamDefinition): void {
  const team = d.state;
  const dropped = new Set([...team.routines.all.values()].filter(({ declared }) => declared));
  for (const declared of routines) {
    const member = findMember(team, declared.agent);
    if (!member || refusalOf(() => scheduleOf(timingOf(declared)))) continue;
    const routine = findRoutine(team, member, declared.name);
    const plan = planFor(declared, routine, d.now);
    if (!routine) addRoutine(d, member, plan);
    else if (!isDeepStrictEqual(planOf(routine), planOf({ ...plan, declared: routine.declared })))
      changeRoutine(d, routine, plan);
    if (routine) dropped.delete(routine);
  }
  for (const routine of dropped) d.emit('routine.deleted', about(routine));
}

function planFor(declared: DeclaredRoutine, routine: Routine | undefined, now: Instant): RoutinePlan {
  const { name, prompt } = declared;
  const timing = timingOf(declared);
  // A file that says nothing undoes only a pause of its own.
  const paused = declared.paused ?? (routine?.declared !== 'paused' && routine?.paused === true);
  const kept = routine && isTimedAs(routine, timing) ? routine : undefined;
  const next = !kept ? scheduleOf(timing).first(now) : kept.paused && !paused ? nextOnResume(kept, now) : kept.next;
  return { name, ...timing, prompt, paused, next, declared: declared.paused ? 'paused' : 'active' };
}
