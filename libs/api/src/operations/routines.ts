import { RUN_STATUSES, type RunStatus } from '#lib/team';
import { Field, flag, id, integer, name, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest, TeamPageRequest } from '../shapes.js';
import { routinePrompt, SCHEDULE, schedule, TIME_ZONE, timeZone } from '../team-file/routines.js';

const ROUTINE_STATUSES = ['scheduled', 'running', 'paused', 'done'] as const;

export class PreviewSchedule {
  @Field(schedule, SCHEDULE) schedule!: string;
  @Optional(timeZone, TIME_ZONE) time_zone?: string;
  @Optional(text({ min: 1, max: 64 }), 'An ISO time. Default: now.') after?: string;
  @Optional(integer({ min: 1, max: 1000 }), 'Default 3.') count?: number;
}

export class Firings {
  @Field([time]) items!: string[];
}

export class CreateRoutine extends OfTeam {
  @Field(name) agent!: string;
  @Field(name, "Unique among the agent's routines.") name!: string;
  @Field(schedule, SCHEDULE) schedule!: string;
  @Field(routinePrompt, 'What the agent is to do each time.') prompt!: string;
  @Optional(timeZone, TIME_ZONE) time_zone?: string;
  @Optional(flag) paused?: boolean;
}

export class OfRoutine extends OfTeam {
  @Field(name) agent!: string;
  @Field(name, "The routine's name.") routine!: string;
}

export class UpdateRoutine extends OfRoutine {
  @Optional(name, 'A new name.') name?: string;
  @Optional(schedule, SCHEDULE) schedule?: string;
  @Optional(routinePrompt) prompt?: string;
  @Optional(timeZone, 'An IANA name, such as `Europe/Berlin`.') time_zone?: string;
}

export class SavedRoutine {
  @Field(text()) team!: string;
  @Field(text()) agent!: string;
  @Field(text()) name!: string;
  @Field(text(), '`[bot:<agent>] <name>`') label!: string;
  @Field(text()) schedule!: string;
  @Field(text()) time_zone!: string;
  @Field(text()) prompt!: string;
  @Field(flag) paused!: boolean;
  @Field([time], 'Its next three firings. While it is paused, those that it would have.') upcoming!: string[];
}

export class RoutineRunView {
  @Field(oneOf(RUN_STATUSES), '`skipped`: the run before it had not ended.') status!: RunStatus;
  @Field(time) started_at!: string;
  @Field(time) ended_at!: string;
  @Optional(id) chain?: number;
  @Optional(flag, 'A person asked for this run.') manual?: boolean;
  @Optional(text(), 'What it wrote in the Bot Chat.') result?: string;
  @Optional(text(), 'Why it gave no result.') reason?: string;
}

export class RoutineView extends SavedRoutine {
  @Field(oneOf(ROUTINE_STATUSES), '`done`: it was to fire once, and has.')
  status!: (typeof ROUTINE_STATUSES)[number];
  @Field(flag, 'The team file declares it.') declared!: boolean;
  @Field(integer(), 'Failures in a row. The fifth pauses it.') failures!: number;
  @Optional(RoutineRunView, 'Its latest run that has ended, without the result.') last_run?: RoutineRunView;
}

export class ListRoutines extends TeamPageRequest {
  @Optional(name, "Only this agent's.") agent?: string;
}

export class RoutinePage extends Page {
  @Field([RoutineView]) items!: RoutineView[];
}

export class ListRoutineRuns extends TeamPageRequest {
  @Field(name) agent!: string;
  @Field(name, "The routine's name.") routine!: string;
}

export class RoutineRunPage extends Page {
  @Field([RoutineRunView]) items!: RoutineRunView[];
}

export class RoutineStarted {
  @Field(id) chain!: number;
}

const ONE = '/v1/teams/{team}/agents/{agent}/routines/{routine}';
const control = { role: 'member', scope: 'team', input: OfRoutine, output: Done } as const;

export const routineOperations = {
  'schedule.preview': operation({
    summary: 'Give the next firings of a schedule.',
    http: 'POST /v1/schedules/preview',
    role: 'viewer',
    scope: 'account',
    input: PreviewSchedule,
    output: Firings,
  }),
  'routine.overview': operation({
    summary: "List the routines of all the account's teams.",
    http: 'GET /v1/routines',
    role: 'viewer',
    scope: 'account',
    input: PageRequest,
    output: RoutinePage,
  }),
  'routine.list': operation({
    summary: "List a team's routines, or one agent's.",
    http: 'GET /v1/teams/{team}/routines',
    role: 'viewer',
    scope: 'team',
    input: ListRoutines,
    output: RoutinePage,
  }),
  'routine.create': operation({
    summary: 'Give an agent a prompt on a schedule.',
    http: 'POST /v1/teams/{team}/agents/{agent}/routines',
    role: 'member',
    scope: 'team',
    input: CreateRoutine,
    output: SavedRoutine,
  }),
  'routine.get': operation({
    summary: 'Show a routine.',
    http: `GET ${ONE}`,
    role: 'viewer',
    scope: 'team',
    input: OfRoutine,
    output: RoutineView,
  }),
  'routine.update': operation({
    summary: 'Change a routine. Its next firing moves only if the schedule or the time zone changes.',
    http: `PATCH ${ONE}`,
    role: 'member',
    scope: 'team',
    input: UpdateRoutine,
    output: SavedRoutine,
  }),
  'routine.pause': operation({ summary: 'Keep a routine from firing.', http: `POST ${ONE}/pause`, ...control }),
  'routine.resume': operation({ summary: 'Let a paused routine fire again.', http: `POST ${ONE}/resume`, ...control }),
  'routine.delete': operation({ summary: 'Delete a routine. A run goes on.', http: `DELETE ${ONE}`, ...control }),
  'routine.run': operation({
    summary: 'Run a routine now, even a paused one. Its schedule stays as it is.',
    http: `POST ${ONE}/runs`,
    ...control,
    output: RoutineStarted,
  }),
  'routine.history': operation({
    summary: "List a routine's runs that have ended, the latest first.",
    http: `GET ${ONE}/runs`,
    role: 'viewer',
    scope: 'team',
    input: ListRoutineRuns,
    output: RoutineRunPage,
  }),
};
