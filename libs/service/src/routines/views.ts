import type { RoutineRunView, RoutineView, SavedRoutine } from '#lib/api';
import type { RoutineRow } from '#lib/projections';
import { iso, type Instant } from '#lib/rules';
import { firingsFrom, nextOnResume, type Routine, type RoutinePlan, type Team, type TeamEvent } from '#lib/team';

export const UPCOMING = 3;

export function savedView(team: string, agent: string, plan: RoutinePlan, now: Instant): SavedRoutine {
  const { name, schedule, time_zone, prompt, paused } = plan;
  const upcoming = firingsFrom(plan, paused ? nextOnResume(plan, now) : plan.next, UPCOMING).map(iso);
  const label = `[bot:${agent}] ${name}`;
  return { team, agent, name, label, schedule, time_zone, prompt, paused, upcoming };
}

export function routineView({ settings }: Team, routine: Routine, now: Instant): RoutineView {
  return rowView({ ...routine, team: settings.name, agent: routine.member.name, running: !!routine.run }, now);
}

export function rowView(routine: RoutineRow, now: Instant): RoutineView {
  const { team, agent, running, paused, next, declared, failures, last } = routine;
  const lastRun = ({ started, ended, ...rest }: NonNullable<Routine['last']>): RoutineRunView => ({
    ...rest,
    started_at: iso(started),
    ended_at: iso(ended),
  });
  return {
    ...savedView(team, agent, routine, now),
    status: running ? 'running' : next === null ? 'done' : paused ? 'paused' : 'scheduled',
    declared: declared !== undefined,
    failures,
    last_run: last && lastRun(last),
  };
}

export function runView({
  type,
  data,
  time,
  chain,
}: TeamEvent<'routine.finished' | 'routine.skipped'>): RoutineRunView {
  const ended_at = iso(time);
  if (type === 'routine.skipped') return { status: 'skipped', started_at: ended_at, ended_at, reason: data.reason };
  const { status, started, manual, result, reason } = data;
  return { status, started_at: iso(started), ended_at, chain: chain ?? undefined, manual, result, reason };
}
