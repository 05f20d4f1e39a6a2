import { LONGEST_NOTE_NAME, MARK_REASONS } from '#lib/team';
import { Field, flag, id, integer, name, oneOf, Optional, orNull, text, thread, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest, TeamPageRequest } from '../shapes.js';
import { BudgetFile } from '../team-file/budget.js';
import { AgentFile, EdgeFile, LimitsFile, TeamFile } from '../team-file.js';

export class NoteView {
  @Field(text({ min: 1, max: LONGEST_NOTE_NAME })) name!: string;
  @Field(text()) text!: string;
}

export class MemberNotes {
  @Field(name) agent!: string;
  @Field([NoteView]) notes!: NoteView[];
}

export class ApplyTeam extends TeamFile {
  @Optional(flag, 'Refuse if the team exists.') only_new?: boolean;
  @Optional([MemberNotes], 'The first notes of the members that this adds.') memory?: MemberNotes[];
  @Optional(name, 'If given, the same as `name`.') team?: string;
}

export class ConfigureTeam extends OfTeam {
  @Optional(text({ max: 2000 })) description?: string;
  @Optional(name, 'Who gets a message that names no member.') entry?: string;
  @Optional(LimitsFile, 'Those that are left out stay as they are.') limits?: LimitsFile;
  @Optional(BudgetFile, 'Replaces the whole budget.') budget?: BudgetFile;
}

export class Applied {
  @Field(text()) name!: string;
  @Field([text()], 'What changed, in words. Empty if nothing did.') changes!: string[];
  @Field([text()], 'Models and tools of its members that cannot work yet, and why.') warnings!: string[];
}

const MEMBER_STATUSES = ['idle', 'working', 'waiting', 'paused', 'moving'] as const;

export class MemberView {
  @Field(text()) name!: string;
  @Optional(text()) title?: string;
  @Field(text(), 'An emoji, or an image as a data: URL.') avatar!: string;
  @Field(text(), 'The thread of its Bot Chat.') thread!: string;
  @Optional(text()) description?: string;
  @Optional(text()) model?: string;
  @Optional(flag) remote?: boolean;
  @Field(oneOf(MEMBER_STATUSES), '`waiting`: for an approval or for budget.') status!: (typeof MEMBER_STATUSES)[number];
  @Field(integer(), 'Turns that have begun and not ended.') turns!: number;
  @Field(integer(), 'Wakes that are queued or deferred.') queued!: number;
}

export class MarkView {
  @Field(oneOf(MARK_REASONS)) reason!: string;
  @Field(text()) text!: string;
  @Optional(text()) thread?: string;
  @Optional(id) message?: number;
  @Optional(text(), 'Whose screen it is about.') agent?: string;
}

export class BudgetView {
  @Field(integer()) daily_tokens!: number;
  @Field(integer()) spent_today!: number;
  @Field(integer(), 'Held back for calls that are under way.') reserved!: number;
}

export class TeamView {
  @Field(text(), "The ID of the team's stream.") id!: string;
  @Field(text()) name!: string;
  @Optional(text()) description?: string;
  @Optional(text()) entry?: string;
  @Field(flag) paused!: boolean;
  @Field([MemberView]) members!: MemberView[];
  @Field([EdgeFile], 'Without `lists_edges`: every pair, or none if the team has more than 32 members.')
  edges!: EdgeFile[];
  @Field(flag, 'False: everyone may wake everyone, and so may a member that joins.') lists_edges!: boolean;
  @Field(LimitsFile) limits!: LimitsFile;
  @Field(BudgetView) budget!: BudgetView;
  @Field(flag) needs_you!: boolean;
  @Field([MarkView], 'Why it needs you.') needs!: MarkView[];
  @Field(integer()) open_chains!: number;
  @Field(integer()) open_approvals!: number;
  @Field(integer(), 'The last event that this view includes.') seq!: number;
}

export class TeamLine {
  @Field(text()) id!: string;
  @Field(text()) name!: string;
}

export class ListTeams extends PageRequest {
  @Optional(flag, 'Only those that have, or once had, an exposure to a peer.') exposed?: boolean;
}

export class TeamPage extends Page {
  @Field([TeamLine]) items!: TeamLine[];
}

export class OfAgent extends OfTeam {
  @Field(name, "The member's name.") agent!: string;
}

export class Dismiss extends OfTeam {
  @Optional(thread, "Only this conversation's mark. Default: all.") thread?: string;
}

export class AgentView extends MemberView {
  @Field(AgentFile, 'As agent.update takes it.') profile!: AgentFile;
  @Field(flag, 'It cannot be deleted or moved.') built_in!: boolean;
  @Field([text()], 'Its models and tools that cannot work yet, and why.') warnings!: string[];
  @Optional(text()) soul?: string;
  @Field([text()], 'The tools that it can call.') tools!: string[];
  @Field([text()]) approve!: string[];
  @Field([NoteView], 'Its private notes, which other agents cannot see.') memory!: NoteView[];
}

export class CooldownView {
  @Field(text()) from!: string;
  @Field(text()) to!: string;
  @Field(text()) thread!: string;
  @Field(orNull(time)) until!: string;
}

export class CooldownPage extends Page {
  @Field([CooldownView]) items!: CooldownView[];
}

const team = { scope: 'team', input: OfTeam, output: Done, role: 'member' } as const;
const agent = { ...team, input: OfAgent } as const;

export const teamOperations = {
  'team.apply': operation({
    ...team,
    summary: 'Create a team from its team file, or change what differs.',
    http: 'PUT /v1/teams/{team}',
    role: 'owner',
    input: ApplyTeam,
    output: Applied,
  }),
  'team.configure': operation({
    ...team,
    summary: "Change some of a team's settings, and leave its members alone.",
    http: 'PATCH /v1/teams/{team}',
    role: 'owner',
    input: ConfigureTeam,
  }),
  'team.get': operation({
    ...team,
    summary: 'Show a team: members with their status, edges, limits and what it needs from you.',
    http: 'GET /v1/teams/{team}',
    role: 'viewer',
    output: TeamView,
  }),
  'team.list': operation({
    summary: "List the account's teams.",
    http: 'GET /v1/teams',
    role: 'viewer',
    scope: 'account',
    input: ListTeams,
    output: TeamPage,
  }),
  'team.export': operation({
    ...team,
    summary: 'Give the team file of a team as it now stands.',
    http: 'GET /v1/teams/{team}/file',
    role: 'viewer',
    output: TeamFile,
  }),
  'team.delete': operation({
    ...team,
    summary: 'Stop and delete a team. Its log is kept.',
    http: 'DELETE /v1/teams/{team}',
    role: 'owner',
  }),
  'team.pause': operation({
    ...team,
    summary: 'Let the calls in flight finish, and start no more.',
    http: 'POST /v1/teams/{team}/pause',
  }),
  'team.resume': operation({ ...team, summary: 'Go on after a pause.', http: 'POST /v1/teams/{team}/resume' }),
  'team.stop': operation({
    ...team,
    summary: 'Abort all calls and cancel all open chains.',
    http: 'POST /v1/teams/{team}/stop',
  }),
  'team.dismiss': operation({
    ...team,
    summary: 'Clear the "needs you" mark.',
    http: 'DELETE /v1/teams/{team}/needs-you',
    input: Dismiss,
  }),
  'agent.get': operation({
    ...agent,
    summary: 'Show a member with its tools and memory.',
    http: 'GET /v1/teams/{team}/agents/{agent}',
    role: 'viewer',
    output: AgentView,
  }),
  'agent.pause': operation({
    ...agent,
    summary: "Let a member's calls in flight finish, and start no more.",
    http: 'POST /v1/teams/{team}/agents/{agent}/pause',
  }),
  'agent.resume': operation({
    ...agent,
    summary: 'Let a paused member go on.',
    http: 'POST /v1/teams/{team}/agents/{agent}/resume',
  }),
  'agent.stop': operation({
    ...agent,
    summary: "Abort a member's calls and cancel its wakes.",
    http: 'POST /v1/teams/{team}/agents/{agent}/stop',
  }),
  'cooldown.list': operation({
    ...team,
    summary: 'List the cooldowns that have not ended.',
    http: 'GET /v1/teams/{team}/cooldowns',
    role: 'viewer',
    input: TeamPageRequest,
    output: CooldownPage,
  }),
};
