import type { TeamTool } from '../tools/tool.js';
import { missionDebrief, missionDeliver, missionGiveUp, shutdownResponse } from './closing.js';
import { missionJudge } from './gate.js';
import { missionPlan, missionTriage } from './planning/plan.js';
import { missionReplan } from './planning/replan.js';
import { missionRead } from './reading.js';
import { contradictionRecord, flagAnswer, flagRaise } from './work/flags.js';
import { taskVerdict } from './work/reviews.js';
import { taskSubmit } from './work/submissions.js';

export const MISSION_TOOLS: TeamTool[] = [
  ...[missionRead, missionTriage, missionPlan, missionReplan, taskSubmit, taskVerdict],
  ...[flagRaise, flagAnswer, contradictionRecord],
  ...[missionJudge, missionDeliver, missionDebrief, missionGiveUp, shutdownResponse],
];
