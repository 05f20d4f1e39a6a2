import {
  FLAG_KINDS,
  MISSION_ENDINGS,
  MISSION_KINDS,
  MISSION_MODES,
  MISSION_PHASES,
  MISSION_STAGES,
  MISSION_VERDICTS,
  TRUST_LEVELS,
} from '#lib/team';
import { Field, flag, id, integer, oneOf, Optional, text, time } from '../../fields.js';

const MISSION_STATUSES = ['running', 'waiting', ...MISSION_ENDINGS] as const;

export class MissionLine {
  @Field(text(), "The mission's name, which is also its team's.") team!: string;
  @Field(text()) goal!: string;
  @Field(oneOf(MISSION_PHASES)) phase!: (typeof MISSION_PHASES)[number];
  @Field(oneOf(MISSION_STATUSES), '`waiting`: for a person.') status!: (typeof MISSION_STATUSES)[number];
  @Field(time) started_at!: string;
}

export class MissionProgress {
  @Field(integer(), 'Tasks that are verified.') done!: number;
  @Field(integer()) total!: number;
  @Field(integer()) round!: number;
  @Field(integer(), 'Turns used in this run.') turns!: number;
  @Field(integer()) turn_limit!: number;
}

export class MissionMember {
  @Field(text()) name!: string;
  @Field(oneOf(['lead', 'contributor', 'monitor'])) role!: string;
  @Field(oneOf(['absent', 'reading', 'active', 'failed']), '`reading`: its read-back is not yet verified.')
  status!: string;
  @Field(text()) model!: string;
  @Optional(oneOf(TRUST_LEVELS), 'How often its work is checked again.') trust?: string;
}

export class MissionSection {
  @Field(text(), 'Such as `glossary` or `contracts/api`.') name!: string;
  @Field(integer()) version!: number;
  @Field(text(), 'Markdown.') text!: string;
}

export class MissionTask {
  @Field(id, "Its number on the team's board.") id!: number;
  @Field(text()) name!: string;
  @Field(text()) subject!: string;
  @Field(oneOf(MISSION_STAGES)) stage!: (typeof MISSION_STAGES)[number];
  @Optional(text()) owner?: string;
  @Field([text()], 'The names of the tasks that it comes after.') after!: string[];
  @Field([text()]) contracts!: string[];
  @Optional(text(), 'What its owner said of the latest result.') summary?: string;
}

export class MissionVerdict {
  @Field(integer()) round!: number;
  @Field(text()) task!: string;
  @Optional(text()) owner?: string;
  @Field(oneOf(MISSION_VERDICTS)) verdict!: (typeof MISSION_VERDICTS)[number];
  @Field(text(), 'A member, or `muster`.') by!: string;
  @Field(text()) evidence!: string;
  @Field([text()], 'The hard rules, contracts or commands that the work broke.') broken!: string[];
  @Field([text()], 'The soft rules that it broke.') notes!: string[];
}

export class MissionFlag {
  @Field(id) id!: number;
  @Field(oneOf(FLAG_KINDS)) kind!: string;
  @Field(text()) by!: string;
  @Field(text()) text!: string;
  @Field(text(), 'Who must answer.') holder!: string;
  @Optional(text()) answer?: string;
}

export class MemberCost {
  @Field(text()) name!: string;
  @Field(integer()) model_calls!: number;
  @Field(integer()) tokens!: number;
  @Field(integer(), 'In millionths of a dollar.') cost!: number;
}

export class MissionScorecard {
  @Field(integer()) acks_required!: number;
  @Field(integer()) acks_verified!: number;
  @Field(integer(), 'The mean time from a request to its ACK.') ack_delay_ms!: number;
  @Field(integer()) drifts_found!: number;
  @Field(integer()) drifts_fixed!: number;
  @Field(integer()) stalls!: number;
  @Field(integer(), 'Tasks that another member took over.') backups!: number;
  @Field(integer()) replans!: number;
  @Field(integer()) contract_changes!: number;
  @Field(integer()) gate_attempts!: number;
  @Field([MemberCost]) members!: MemberCost[];
}

export class MissionDebrief {
  @Field(text()) goal!: string;
  @Field(text()) happened!: string;
  @Field(text()) why!: string;
  @Field(text()) keep_or_change!: string;
  @Field([text()]) lessons!: string[];
}

export class MissionResult {
  @Field(text()) summary!: string;
  @Optional(text(), 'Why it is not `done`.') reason?: string;
  @Field([text()], 'Tasks and rubric items that are not done.') missing!: string[];
  @Field([text()], 'Commands that failed before the mission, still do, and are no part of the goal.')
  excused!: string[];
  @Optional(text(), 'For code: the new branch.') branch?: string;
  @Optional(text(), 'For code: the folder of the repository that has the branch.') repository?: string;
  @Optional(text(), 'For code: the changed files. The diff is in `final/result.diff`.') diffstat?: string;
  @Field([text()], "The result's files, as paths in the team's workspace.") files!: string[];
}

export class MissionView extends MissionLine {
  @Field(integer(), '1, and one more for each revision.') run!: number;
  @Optional(oneOf(MISSION_KINDS)) kind?: (typeof MISSION_KINDS)[number];
  @Optional(oneOf(MISSION_MODES)) mode?: (typeof MISSION_MODES)[number];
  @Optional(text()) repo?: string;
  @Field(MissionProgress) progress!: MissionProgress;
  @Field(flag, 'The triage can still be overruled.') can_overrule!: boolean;
  @Optional(id, 'The open gate that holds the plan.') approval?: number;
  @Optional(text(), 'What it asks you. Answer with `mission.answer`.') question?: string;
  @Field([text()], 'Things to know, such as uncommitted changes or a member that was stopped.') notes!: string[];
  @Field([MissionMember]) members!: MissionMember[];
  @Field([MissionSection], 'The shared mental model.') smm!: MissionSection[];
  @Field([MissionTask]) tasks!: MissionTask[];
  @Field([MissionVerdict], 'The latest 200, oldest first.') verdicts!: MissionVerdict[];
  @Field([MissionFlag]) flags!: MissionFlag[];
  @Optional(MissionScorecard, 'From the debrief on.') scorecard?: MissionScorecard;
  @Optional(MissionDebrief) debrief?: MissionDebrief;
  @Optional(MissionResult) result?: MissionResult;
  @Field(integer(), "The event that began this run, which is also its chain's ID.") since!: number;
  @Field(integer(), 'The last event that this view includes.') seq!: number;
}
