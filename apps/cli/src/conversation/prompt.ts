import { clearScreenDown, createInterface, moveCursor } from 'node:readline';
import { paint } from '../output.js';

/** Lines that come faster than this were pasted, and belong to one message. */
const PASTE_GAP = 25;

export const INTERRUPTED = Symbol('interrupted');

/** The line that a person types at. It gives way to other output, and comes back with what they had typed. */
export class Prompt {
  private history: string[] = [];
  private lines: string[] = [];
  private typed = '';

  /** A message, or nothing if the person is leaving. A line that ends in a backslash goes on in the next. */
  read(signal: AbortSignal): Promise<string | undefined | typeof INTERRUPTED> {
    const { stdin: input, stdout: output } = process;
    const reader = createInterface({ input, output, history: this.history, historySize: 200 });
    const show = (): void => {
      reader.setPrompt(paint('bold', this.lines.length > 0 ? '… ' : '> '));
      reader.prompt(true);
    };
    const erase = (): void => {
      moveCursor(output, 0, -reader.getCursorPos().rows);
      output.write('\r');
      clearScreenDown(output);
    };
    return new Promise((resolve) => {
      let pause: NodeJS.Timeout | undefined;
      const finish = (result: string | undefined | typeof INTERRUPTED): void => {
        clearTimeout(pause);
        signal.removeEventListener('abort', giveWay);
        this.typed = reader.line;
        erase();
        reader.off('close', leave).close();
        resolve(result);
      };
      const leave = (): void => finish(undefined);
      const giveWay = (): void => (pause ? undefined : finish(INTERRUPTED));
      signal.addEventListener('abort', giveWay);
      reader.on('history', (history) => (this.history = history));
      reader.on('close', leave);
      reader.on('SIGINT', () => {
        const wasEmpty = reader.line === '' && this.lines.length === 0;
        finish(wasEmpty ? undefined : INTERRUPTED);
        [this.lines, this.typed] = [[], ''];
      });
      reader.on('line', (line) => {
        const goesOn = line.endsWith('\\');
        this.lines.push(goesOn ? line.slice(0, -1) : line);
        clearTimeout(pause);
        // A paste that does not end its last line waits for Enter.
        pause = setTimeout(() => {
          pause = undefined;
          if (!goesOn && !reader.line) finish(this.lines.splice(0).join('\n'));
          else if (signal.aborted) giveWay();
          else show();
        }, PASTE_GAP);
      });
      show();
      reader.write(this.typed);
    });
  }
}
