import { MISSION_KINDS, MISSION_MODES, type Kind, type Mode } from '#lib/team';
import { duration, Field, flag, integer, name, number, oneOf, Optional, text, wait } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest } from '../shapes.js';
import { playbookOperations } from './missions/playbook.js';
import { MissionLine, MissionView } from './missions/views.js';

export * from './missions/playbook.js';
export * from './missions/views.js';

const words = text({ min: 1, max: 20_000 });

export class MissionLimitsFile {
  @Optional(integer({ min: 1 }), 'Turns of all members together. Default 300.') turns?: number;
  @Optional(duration, 'Not counting waits for a person. Default 4h.') time?: string | number;
  @Optional(number, 'In dollars. Default: none.') cost?: number;
  @Optional(integer({ min: 1 }), 'Default 10,000,000, as for any team.') daily_tokens?: number;
  @Optional(duration, 'The time between two checks for stalls. Default 5m.') stall_check?: string | number;
  @Optional(duration, 'How long a member has to answer the shutdown request. Default 2m.') shutdown?: string | number;
  @Optional(duration, 'How long a set-up or gate command may run. Default 15m.') command?: string | number;
}

export class StartMission {
  @Field(words) goal!: string;
  @Optional(name, "Default: made from the goal. An ended mission's name gives its workspace a new goal.") name?: string;
  @Optional(text({ min: 1, max: 4096 }), 'A git repository on the server. Only the operator may give one.')
  repo?: string;
  @Optional(flag, 'Allow the plan beforehand.') yes?: boolean;
  @Optional(oneOf(MISSION_KINDS), "In place of the lead's triage.") kind?: Kind;
  @Optional(oneOf(MISSION_MODES), "In place of the lead's triage.") mode?: Mode;
  @Optional(MissionLimitsFile) limits?: MissionLimitsFile;
}

export class MissionStarted {
  @Field(text(), "The mission's name, which is also its team's.") team!: string;
  @Field([text()], 'Things to know, such as uncommitted changes.') notes!: string[];
}

export class MissionPage extends Page {
  @Field([MissionLine]) items!: MissionLine[];
}

export class GetMission extends OfTeam {
  @Optional(wait, 'Hold the answer for up to this many seconds, until the mission has ended or waits for a person.')
  wait?: number;
}

export class SayToLead extends OfTeam {
  @Field(words) text!: string;
}

export class ReviseMission extends OfTeam {
  @Field(words, 'What should be different.') feedback!: string;
}

export class OverruleTriage extends OfTeam {
  @Optional(oneOf(MISSION_KINDS)) kind?: Kind;
  @Optional(oneOf(MISSION_MODES)) mode?: Mode;
}

export class AnswerMission extends OfTeam {
  @Field(flag, 'False ends it as `partial`.') go_on!: boolean;
}

const steering = { scope: 'team', role: 'member', output: Done } as const;

export const missionOperations = {
  'mission.start': operation({
    summary: 'Start a mission: a team made for one goal, which plans, works and checks its result.',
    http: 'POST /v1/missions',
    role: 'owner',
    scope: 'account',
    input: StartMission,
    output: MissionStarted,
  }),
  'mission.list': operation({
    summary: "List the account's missions, newest first.",
    http: 'GET /v1/missions',
    role: 'viewer',
    scope: 'account',
    input: PageRequest,
    output: MissionPage,
  }),
  'mission.get': operation({
    summary: 'Show a mission: phase, progress, shared mental model, tasks, verdicts, scorecard and result.',
    http: 'GET /v1/missions/{team}',
    role: 'viewer',
    scope: 'team',
    input: GetMission,
    output: MissionView,
  }),
  'mission.say': operation({
    ...steering,
    summary: 'Tell the lead of a running mission something.',
    http: 'POST /v1/missions/{team}/messages',
    role: 'service',
    input: SayToLead,
  }),
  'mission.overrule': operation({
    ...steering,
    summary: 'Overrule the kind of work or the mode, until the plan is approved.',
    http: 'POST /v1/missions/{team}/triage',
    input: OverruleTriage,
  }),
  'mission.answer': operation({
    ...steering,
    summary: 'Say whether a mission goes on after more than half of its contributors have failed.',
    http: 'POST /v1/missions/{team}/answer',
    input: AnswerMission,
  }),
  'mission.revise': operation({
    ...steering,
    summary: 'Run the parts of an ended mission again that the feedback concerns.',
    http: 'POST /v1/missions/{team}/revisions',
    input: ReviseMission,
  }),
  'mission.stop': operation({
    ...steering,
    summary: 'Stop the members, and deliver what there is.',
    http: 'POST /v1/missions/{team}/stop',
    input: OfTeam,
  }),
  ...playbookOperations,
};
