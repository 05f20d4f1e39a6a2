import { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Child } from '#lib/sandbox';
import { FRAME, framing, type SendFrame } from './frames.js';
import type { Job } from './keeper.js';

const MOST_UNREAD = 64 * 1024 * 1024;
const COMPLAINT = 1000;
const RUN_TIME = 30_000;

/** A program's standard streams, or a socket, on the keeper's side. Destroying it ends that. */
export class Channel extends Duplex {
  /** The end of what it wrote to standard error. */
  complaint = '';
  /** Its exit code. */
  readonly ended: Promise<number>;
  private settle!: (code: number) => void;

  constructor(private readonly send: (kind: number, body?: Buffer) => void) {
    super();
    this.ended = new Promise((resolve) => (this.settle = resolve));
  }

  receive(kind: number, body: Buffer): void {
    if (kind === FRAME.complaint) {
      this.complaint = (this.complaint + body.toString()).slice(-COMPLAINT);
      this.emit('complaint');
    } else if (kind === FRAME.close) {
      this.settle(body[0] ?? 1);
      this.push(null);
    } else if (this.readableLength > MOST_UNREAD) this.destroy();
    else this.push(body);
  }

  override _read(): void {}

  override _write(chunk: Buffer, _: unknown, done: () => void): void {
    this.send(FRAME.data, chunk);
    done();
  }

  override _final(done: () => void): void {
    this.send(FRAME.end);
    done();
  }

  override _destroy(_: unknown, done: () => void): void {
    this.send(FRAME.close);
    done();
  }
}

/** The server's end of a keeper: runs programs where the screen is. */
export class Shell {
  private readonly channels = new Map<number, Channel>();
  private readonly send: SendFrame;
  private opened = 0;
  private isOver = false;

  constructor(keeper: Child) {
    this.send = framing(keeper.stdout, keeper.stdin, (id, kind, body) => this.receive(id, kind, body));
    keeper.stderr.resume();
    void keeper.exited.then(() => {
      this.isOver = true;
      for (const id of this.channels.keys()) this.receive(id, FRAME.close, Buffer.from([1]));
    });
  }

  start(script: string, ...args: string[]): Channel {
    return this.open({ script, args });
  }

  connect(socket: string): Channel {
    return this.open({ socket });
  }

  /** Runs a script to its end, and gives what it wrote to standard error. Secrets go in `input`, which no process list shows. */
  async run(script: string, args: string[] = [], input = ''): Promise<string> {
    const channel = this.start(script, ...args).end(input);
    const timer = setTimeout(() => channel.destroy(), RUN_TIME);
    const code = await buffer(channel).then(
      () => channel.ended,
      () => undefined,
    );
    clearTimeout(timer);
    if (code === 0) return channel.complaint;
    throw new Error(
      code === undefined ? 'The screen does not answer.' : `That failed on the screen: ${channel.complaint.trim()}`,
    );
  }

  private open(job: Job): Channel {
    if (this.isOver) throw new Error('The screen has stopped.');
    const id = ++this.opened;
    const channel = new Channel((kind, body) => this.channels.has(id) && this.send(id, kind, body));
    this.channels.set(id, channel);
    this.send(id, FRAME.open, Buffer.from(JSON.stringify(job)));
    return channel;
  }

  private receive(id: number, kind: number, body: Buffer): void {
    const channel = this.channels.get(id);
    if (kind === FRAME.close) this.channels.delete(id);
    channel?.receive(kind, body);
  }
}
