import { once } from 'node:events';
import { Refusal } from '#lib/rules';
import { InputGate } from './input-gate.js';
import type { Channel } from './shell.js';

const MOST_AT_ONCE = 512 * 1024;
/** How long it is kept after its last read. */
const LINGER = 60_000;

/**
 * One VNC connection, as requests that can cross from node to node. Both directions count their bytes, so a request
 * that is sent twice loses and repeats nothing.
 */
export class Viewer {
  private readonly gate = new InputGate();
  private readonly lapse = setTimeout(() => this.close(), LINGER).unref();
  private last = { offset: 0, bytes: Buffer.alloc(0) as Buffer };
  private written = 0;

  constructor(
    private readonly vnc: Channel,
    /** Whose it is. */
    readonly token: string,
    onClose: () => void,
  ) {
    vnc.on('close', onClose);
    void vnc.ended.then(() => this.close());
  }

  /** The bytes from `offset` on, as soon as there are any, or none when the time is up. */
  async read(offset: number, patience: number, signal: AbortSignal): Promise<Buffer> {
    const { vnc } = this;
    this.lapse.refresh();
    const isNext = (): boolean => offset === this.last.offset + this.last.bytes.length;
    if (isNext() && vnc.readableLength === 0 && !signal.aborted) {
      const over = new AbortController();
      const stop = (): void => over.abort();
      const timer = setTimeout(stop, patience);
      signal.addEventListener('abort', stop, { signal: over.signal });
      await Promise.race(['readable', 'close'].map((event) => once(vnc, event, over))).catch(() => undefined);
      clearTimeout(timer);
      stop();
    }
    if (isNext()) {
      const bytes = vnc.read(Math.min(vnc.readableLength, MOST_AT_ONCE)) as Buffer | null;
      this.last = { offset, bytes: bytes ?? Buffer.alloc(0) };
    }
    if (offset !== this.last.offset) throw new Refusal('conflict', 'That offset is neither the last nor the next.');
    return this.last.bytes;
  }

  write(offset: number, bytes: Buffer, holds: boolean): void {
    if (offset > this.written) throw new Refusal('conflict', `The next offset is ${this.written}.`);
    const fresh = bytes.subarray(this.written - offset);
    this.written += fresh.length;
    try {
      this.vnc.write(this.gate.pass(fresh, holds));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  letGo(): void {
    this.vnc.write(this.gate.release());
  }

  close(): void {
    clearTimeout(this.lapse);
    this.vnc.destroy();
  }
}
