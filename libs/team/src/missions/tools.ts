import type { TeamTool } from '../tools/tool.js';

export const MISSION_TOOLS: TeamTool[] = [];
