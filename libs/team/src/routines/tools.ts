import { iso } from '#lib/rules';
import type { Conversation } from '../conversations.js';
import { object, teamTool, text, type TeamTool } from '../tools/tool.js';
import { createRoutine, judgeCreation, MAX_PROMPT_LENGTH } from './routines.js';
import { firingsFrom } from './schedules.js';

const [NAME, TOOLSET] = ['routine_create', 'routines'];

/** A routine runs in the Bot Chat, which is closed to peers, and to rooms since a peer may sit there. */
const MAY_CREATE: Conversation[] = ['team', 'bot', 'session'];

const routineCreate = teamTool<{ name: string; schedule: string; prompt: string; time_zone?: string }>({
  name: NAME,
  toolset: TOOLSET,
  description: 'Give yourself a prompt on a schedule. A person must allow it. Each result lands in your Bot Chat.',
  parameters: object(['name', 'schedule', 'prompt'], {
    name: text('A few words.', 64),
    schedule: text('Five-field cron, "every 2h", "weekdays at 9am", or for once "in 30m" or an ISO time.', 200),
    prompt: text('What you are to do each time, with all that you will need to know.', MAX_PROMPT_LENGTH),
    time_zone: text("The person's IANA time zone. Default UTC; ask if the hour matters.", 64),
  }),
  gated: true,
  offered: (_, { profile: { tools = [] } }, conversation) =>
    MAY_CREATE.includes(conversation) && (tools.includes(TOOLSET) || tools.includes(NAME)),
  check: (team, { member }, request) => void judgeCreation(team, { ...request, agent: member.name }, team.time),
  run(d, { member, chain }, request) {
    const plan = createRoutine(d, { ...request, agent: member.name }, chain.id);
    const firings = firingsFrom(plan, plan.next, 3).map(iso);
    return { result: `Saved, in the time zone ${plan.time_zone}. It fires next at: ${firings.join(', ')}.` };
  },
});

export const ROUTINE_TOOLS: TeamTool[] = [routineCreate];
