import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { ON_DISPLAY } from './desktop.js';
import type { Channel, Shell } from './shell.js';

export type Point = [x: number, y: number];

export const BUTTONS = { left: 1, middle: 2, right: 3 };
export const WHEEL = { up: 4, down: 5, left: 6, right: 7 };

/** What models write, and what X calls it. */
const KEY_NAMES = new Map([
  ...[
    'Return',
    'Escape',
    'Tab',
    'BackSpace',
    'Delete',
    'Insert',
    'Home',
    'End',
    'Up',
    'Down',
    'Left',
    'Right',
    'space',
  ].map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({ enter: 'Return', esc: 'Escape', pageup: 'Prior', pagedown: 'Next', cmd: 'super', win: 'super' }),
]);

/** Typing is cut off between runs of this many keys. Killing xdotool instead could leave a key down. */
const KEYS = /[^]{1,24}/g;
const PASTE_TIME = 5000;
/** A program may ask for the clipboard several times in one paste. */
const PASTE_SETTLES = 250;

/** The desktop's mouse and keyboard. */
export class Hands {
  private clipboards: Channel[] = [];

  constructor(private readonly shell: Shell) {}

  move(to: Point): Promise<void> {
    return this.xdotool('mousemove', ...to);
  }

  click(at: Point, button: number, times: number): Promise<void> {
    return this.xdotool('mousemove', ...at, 'click', '--repeat', times, '--delay', 30, button);
  }

  /** Programs take it for a drag only if the pointer is seen on its way. */
  drag(from: Point, to: Point): Promise<void> {
    const halfway = [(from[0] + to[0]) >> 1, (from[1] + to[1]) >> 1];
    const way = [halfway, to].flatMap((point) => ['sleep', 0.1, 'mousemove', ...point]);
    return this.xdotool('mousemove', ...from, 'mousedown', 1, ...way, 'sleep', 0.1, 'mouseup', 1);
  }

  /** `keys` is like `ctrl+l`, or several of those with spaces between them. */
  async press(keys: string, signal: AbortSignal): Promise<void> {
    await this.usLayout();
    for (const chord of keys.trim().split(/\s+/)) {
      signal.throwIfAborted();
      const names = chord.split('+').map((name) => KEY_NAMES.get(name.toLowerCase()) ?? name);
      const unknown = new Error(
        `There is no key ${JSON.stringify(chord)}. Use X names, such as Return, F5, ctrl+plus.`,
      );
      if (!names.every((name) => /^\w+$/.test(name))) throw unknown;
      const complaint = await this.shell.run(`${ON_DISPLAY} exec xdotool key --clearmodifiers "$1"`, [names.join('+')]);
      if (complaint.includes('No such key')) throw unknown;
    }
  }

  /**
   * What a US keyboard has is typed. The rest is pasted: xdotool would bind a spare key to each character for a moment,
   * and a busy program that reads the key late gets the wrong one.
   */
  async type(text: string, signal: AbortSignal): Promise<void> {
    await this.usLayout();
    for (const piece of text.split(/(\r\n?|\n|\t)/).filter(Boolean)) {
      signal.throwIfAborted();
      if (/^[\r\n\t]/.test(piece)) await this.xdotool('key', '--clearmodifiers', piece === '\t' ? 'Tab' : 'Return');
      else if (/[^ -~]/.test(piece)) await this.paste(piece);
      else
        for (const run of piece.match(KEYS) ?? []) {
          signal.throwIfAborted();
          await this.shell.run(`${ON_DISPLAY} exec xdotool type --clearmodifiers --delay 8 --file -`, [], run);
        }
    }
  }

  /** Takes what was pasted off the clipboard. */
  forget(): void {
    for (const clipboard of this.clipboards.splice(0)) clipboard.destroy();
  }

  /** Shift+Insert pastes everywhere: the selection in a terminal, and the clipboard in the rest. */
  private async paste(text: string): Promise<void> {
    this.forget();
    const offer = `${ON_DISPLAY} exec xclip -quiet -selection "$1"`;
    this.clipboards = ['clipboard', 'primary'].map((name) => this.shell.start(offer, name).end(text).resume());
    // xclip writes a line when it is ready, and another each time that it has been asked.
    const line = (clipboard: Channel, patience: number): Promise<boolean> =>
      once(clipboard, 'complaint', { signal: AbortSignal.timeout(patience) }).then(Boolean, () => false);
    const anyLine = (patience: number): Promise<boolean> =>
      Promise.race(this.clipboards.map((clipboard) => line(clipboard, patience)));
    await Promise.all(
      this.clipboards.map(async (clipboard) => {
        while (!clipboard.complaint.includes('number 1'))
          if (!(await line(clipboard, PASTE_TIME))) throw new Error('The clipboard did not take the text.');
      }),
    );
    const [wasAsked] = await Promise.all([
      anyLine(PASTE_TIME),
      this.xdotool('key', '--clearmodifiers', 'shift+Insert'),
    ]);
    if (!wasAsked) throw new Error('Nothing took the text. Click into a field first.');
    await delay(PASTE_SETTLES);
  }

  /** A person's keys arrive as characters, so no layout that was set on the desktop is missed. */
  private async usLayout(): Promise<void> {
    await this.shell.run(`${ON_DISPLAY} xdotool keyup Shift_L && exec setxkbmap -layout us -variant '' -option ''`);
  }

  private async xdotool(...words: (string | number)[]): Promise<void> {
    await this.shell.run(`${ON_DISPLAY} exec xdotool "$@"`, words.map(String));
  }
}
