import type { TeamTool } from '../tools/tool.js';

export const HELPER_TOOLS: TeamTool[] = [];
