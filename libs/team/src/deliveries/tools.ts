import type { TeamTool } from '../tools/tool.js';

export const DELIVERY_TOOLS: TeamTool[] = [];
