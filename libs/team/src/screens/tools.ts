import type { TeamTool } from '../tools/tool.js';

export const SCREEN_TOOLS: TeamTool[] = [];
