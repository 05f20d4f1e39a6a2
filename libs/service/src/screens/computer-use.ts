import { setTimeout as delay } from 'node:timers/promises';
import { BUTTONS, WHEEL, type Computer, type Point } from '#lib/screens';
import { COMPUTER } from '#lib/team';
import { WithFiles, type OutsideTool } from '#lib/tools';
import { count, outsideTool, text } from '../workbench/tools/parameters.js';
import { choice, lacking, optionalChoice, TOOL_TIME, type Seat } from './seat.js';

const NEEDS = {
  screenshot: [],
  click: ['x', 'y'],
  move: ['x', 'y'],
  drag: ['x', 'y', 'to_x', 'to_y'],
  scroll: ['x', 'y'],
  type: ['text'],
  key: ['text'],
  wait: [],
};

interface Action {
  action: keyof typeof NEEDS;
  x?: number;
  y?: number;
  to_x?: number;
  to_y?: number;
  text?: string;
  button?: keyof typeof BUTTONS;
  direction?: keyof typeof WHEEL;
  amount?: number;
}

/** For the desktop to show what an action did. */
const SETTLE = 400;

const IS_OFF =
  'Your screen is off, and only the operator can start it, with "muster screen start" or in the console. Until then, browser works without it.';

async function perform({ hands, site }: Computer, given: Action, signal: AbortSignal): Promise<void> {
  const { action, x = 0, y = 0, to_x = 0, to_y = 0, text = '', button = 'left', direction = 'down', amount } = given;
  const [width = 0, height = 0] = site.geometry.split('x').map(Number);
  if (Math.max(x, to_x) >= width || Math.max(y, to_y) >= height)
    throw new Error(`That is outside the screen, which is ${site.geometry}.`);
  const at: Point = [x, y];
  const actions = {
    screenshot: () => undefined,
    click: () => hands.click(at, BUTTONS[button], amount || 1),
    move: () => hands.move(at),
    drag: () => hands.drag(at, [to_x, to_y]),
    scroll: () => hands.click(at, WHEEL[direction], amount || 5),
    type: () => hands.type(text, signal),
    key: () => hands.press(text, signal),
    wait: () => delay(1000 * (amount || 1), undefined, { signal }),
  };
  await actions[action]();
  if (action !== 'screenshot') await delay(SETTLE, undefined, { signal });
}

export function computerUse(seat: Seat): OutsideTool {
  const isOff = (running: Computer | undefined): boolean => running?.headless !== false && !seat.mayStart();
  const choose = (running: Computer | undefined): 'desktop' => {
    if (isOff(running)) throw new Error(IS_OFF);
    return 'desktop';
  };
  return outsideTool<Action>({
    name: 'computer_use',
    toolset: COMPUTER,
    description:
      'Uses the mouse and keyboard of your own Linux desktop. Every action ends with a screenshot. For web pages, browser is quicker and surer, and it is what opens the browser.',
    required: ['action'],
    properties: {
      action: choice(Object.keys(NEEDS)),
      x: count('Pixels from the left of the screenshot.'),
      y: count('Pixels from its top.'),
      to_x: count('Where a drag ends.'),
      to_y: count('Where a drag ends.'),
      text: { ...text('To type, in any script. For key, such as "Return" or "ctrl+a Delete".'), maxLength: 5000 },
      button: optionalChoice(BUTTONS, 'Default left.'),
      direction: optionalChoice(WHEEL, 'For scroll. Default down.'),
      amount: count('Clicks (2 is a double click), notches to scroll, or seconds to wait.', 30),
    },
    timeout: TOOL_TIME,
    problem: (args) => lacking(NEEDS, args),
    obstacle: () => Promise.resolve(isOff(seat.running()) ? IS_OFF : undefined),
    run: (action, context) =>
      seat.use(context.signal, choose, async (computer, signal) => {
        await perform(computer, action, signal);
        const data = await computer.screenshot();
        return new WithFiles(`The screen, ${computer.site.geometry}.`, [{ name: 'screen.png', data }]);
      }),
  });
}
