import { clearScreenDown, moveCursor } from 'node:readline';
import { clip, oneLine, paint, print, safe } from '../output.js';
import { broken } from '../wrapping.js';

const FRAME = 60;
const DRAFT_LINES = 6;
const CHARACTERS_PER_LINE = 250;

function columns(): number {
  return process.stdout.columns || 80;
}

/** Safe lines, which on a terminal are broken between words to leave `margin` columns free. */
export function linesOf(text: string, margin: number): string[] {
  const width = process.stdout.isTTY ? Math.max(10, columns() - margin) : Infinity;
  return safe(text)
    .trimEnd()
    .split('\n')
    .flatMap((line) => broken(line, width));
}

/**
 * Lines that stay, and below them, on a terminal, what each agent is writing just now. A draft is wiped when its call
 * ends, because several run at once and some are never posted.
 */
export class Screen {
  private readonly drafts = new Map<number, { agent: string; text: string }>();
  private readonly live = process.stdout.isTTY && process.env.TERM !== 'dumb';
  private drawn = 0;
  private timer: NodeJS.Timeout | undefined;

  /** `draftLines` is how much of each draft is shown, if the terminal is high enough. */
  constructor(private readonly draftLines = DRAFT_LINES) {}

  print(text = ''): void {
    this.wipe();
    print(text);
    this.redraw();
  }

  begin(call: number, agent: string): void {
    this.drafts.set(call, { agent, text: '' });
    this.redraw();
  }

  add(call: number, text: string): void {
    const draft = this.drafts.get(call);
    if (draft) draft.text = (draft.text + text).slice(-this.draftLines * CHARACTERS_PER_LINE);
    this.redraw();
  }

  end(call: number): void {
    this.drafts.delete(call);
    this.redraw();
  }

  /** Takes the drafts off the screen until the next change. */
  wipe(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.drawn === 0) return;
    process.stdout.write('\r');
    moveCursor(process.stdout, 0, -this.drawn);
    clearScreenDown(process.stdout);
    this.drawn = 0;
  }

  private redraw(): void {
    if (this.live) this.timer ??= setTimeout(() => this.draw(), FRAME);
  }

  private draw(): void {
    const lines = [...this.drafts.values()]
      .flatMap(({ agent, text }) => [
        '',
        `${oneLine(agent)} is ${text ? 'writing' : 'working'}…`,
        ...(text ? linesOf(text, 4).slice(-this.draftLines) : []).map((line) => `  ${line}`),
      ])
      // What has scrolled off the screen, or wrapped by itself, could not be wiped.
      .slice(-Math.max(1, (process.stdout.rows || 24) - 2))
      .map((line) => paint('dim', clip(line, columns() - 1)));
    this.wipe();
    if (lines.length > 0) print(lines.join('\n'));
    this.drawn = lines.length;
  }
}
