import type { Profile } from '../roster/events.js';
import { object, teamTool, text, type TeamTool } from '../tools/tool.js';
import { awaitScreen } from './waits.js';

export const COMPUTER = 'computer';

/** The outside tools that a person's hold refuses. */
export const COMPUTER_TOOLS = ['computer_use', 'browser'];

export function hasComputer({ tools = [] }: Profile): boolean {
  return tools.some((name) => name === COMPUTER || COMPUTER_TOOLS.includes(name));
}

const askHelp = teamTool<{ request: string }>({
  name: 'screen_ask_help',
  toolset: COMPUTER,
  description:
    'Call a person to your screen for a login, a second factor, a CAPTCHA or a payment. Leave the page open. Never ask for a password in a message.',
  parameters: object(['request'], { request: text('What they are to do there, in a sentence.', 500) }),
  offered: (_, { profile }) => hasComputer(profile),
  run(d, turn, { request }) {
    awaitScreen(d, turn, request);
    return {
      result:
        'A person has been called. End your turn now, saying what you wait for. You are woken when they hand back.',
    };
  },
});

export const SCREEN_TOOLS: TeamTool[] = [askHelp];
