import type { TeamTool } from '../tools/tool.js';

export const ROUTINE_TOOLS: TeamTool[] = [];
