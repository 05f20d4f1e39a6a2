import { randomUUID } from 'node:crypto';
import { ServerNats } from '@nestjs/microservices';
import type { Msg, NatsConnection } from 'nats';
import type { Logger } from 'pino';
import { connectionOptions, isInbox, pack, parcelsCollected, unpack } from '#lib/nats';
import { Refusal } from '#lib/rules';
import { Jobs, SIGN_OF_LIFE, type Outcome } from './jobs.js';

/** Encrypts and authenticates. What is sealed for one place opens nowhere else. */
export interface Cipher {
  seal(text: string, place: string): Buffer;
  open(sealed: Uint8Array, place: string): string;
}

export type Answer = (request: object, signal: AbortSignal) => Promise<object>;

export interface HopOptions {
  url: string;
  /** This process. */
  run: string;
  cipher: Cipher;
  logger: Logger;
  answer: Answer;
  onHint(topic: string): void;
}

interface Envelope {
  job: string;
  nonce: string;
  sent: number;
  /** Left out, the message only says that the job's caller has gone. */
  request?: object;
  gone?: boolean;
}

const HINTS = 'muster.node.hints';
const MOST_BYTES = 256 * 1024 * 1024;
/** A message is taken once, and only this long after it was sent, so that a copy of it is of no use to anyone. */
const FRESH = 30_000;

const subjectOf = (run: string): string => `muster.node.${run}`;

/** The node as a Nest microservice that takes only what another node has sealed for it. */
class SealedServer extends ServerNats {
  constructor(
    options: HopOptions,
    private readonly read: (message: Msg) => Promise<Envelope | undefined>,
  ) {
    super({
      ...connectionOptions(options.url, `muster ${options.run}`),
      deserializer: { deserialize: (data: Envelope) => ({ id: data.nonce, pattern: subjectOf(options.run), data }) },
      serializer: {
        serialize: ({ id, response }: { id: string; response: Outcome }) =>
          pack(this.unwrap(), options.cipher.seal(JSON.stringify(response), id)),
      },
    });
  }

  override async handleMessage(channel: string, message: Msg): Promise<void> {
    const data = isInbox(message.reply) && (await this.read(message));
    if (data) await super.handleMessage(channel, Object.create(message, { data: { value: data } }) as Msg);
  }
}

/** Carries requests between nodes over NATS. Any message may be lost: a request without an answer is sent again. */
export class Hop {
  private readonly server: SealedServer;
  private readonly jobs = new Jobs();
  private connection!: NatsConnection;
  private seen = { current: new Set<string>(), earlier: new Set<string>(), since: Date.now() };
  private up = true;

  private constructor(private readonly options: HopOptions) {
    this.server = new SealedServer(options, (message) => this.read(message));
    this.server.addHandler(subjectOf(options.run), async ({ job, request, gone }: Envelope) => {
      const outcome = request ? this.jobs.attend(job, (signal) => options.answer(request, signal)) : { result: {} };
      if (gone) this.jobs.abandon(job);
      return outcome;
    });
  }

  static async open(options: HopOptions): Promise<Hop> {
    const hop = new Hop(options);
    await new Promise<void>((resolve, reject) => {
      void hop.server.listen((error) =>
        error
          ? reject(
              new Refusal(
                'unavailable',
                `Could not connect to NATS: ${(error as Error).message}. Check MUSTER_NATS_URL.`,
              ),
            )
          : resolve(),
      );
    });
    hop.server.status.subscribe((status) => (hop.up = String(status) === 'connected'));
    hop.connection = hop.server.unwrap();
    hop.connection.subscribe(HINTS, { callback: (error, message) => error ?? options.onHint(message.string()) });
    await hop.connection.flush();
    return hop;
  }

  get isConnected(): boolean {
    return this.up;
  }

  /**
   * Asks another node once. Undefined means no answer: the request may or may not have been carried out. That node
   * hears at once if the caller goes, so that a request which waits takes no work for nobody.
   */
  async ask(run: string, job: string, request: object, gone?: AbortSignal): Promise<Outcome | undefined> {
    const tell = (): void => void this.send(run, { job, gone: true });
    gone?.addEventListener('abort', tell);
    const outcome = await this.send(run, { job, request, gone: gone?.aborted });
    gone?.removeEventListener('abort', tell);
    return outcome;
  }

  /** Tells every node that something in the database is worth a look. A hint carries no data, and nothing rests on it. */
  hint(topic: string): void {
    if (!this.connection.isClosed()) this.connection.publish(HINTS, topic);
  }

  async close(): Promise<void> {
    await parcelsCollected(this.connection);
    if (this.up) await this.connection.flush().catch(() => undefined);
    await this.server.close();
  }

  private async send(run: string, contents: Omit<Envelope, 'nonce' | 'sent'>): Promise<Outcome | undefined> {
    const { connection, options } = this;
    const nonce = randomUUID();
    const envelope: Envelope = { ...contents, nonce, sent: Date.now() };
    try {
      const { data, headers } = pack(connection, options.cipher.seal(JSON.stringify(envelope), run));
      const reply = await connection.request(subjectOf(run), data, { timeout: SIGN_OF_LIFE + 1000, headers });
      return JSON.parse(options.cipher.open(await unpack(connection, reply, MOST_BYTES), nonce)) as Outcome;
    } catch (error) {
      options.logger.debug({ err: error, node: run }, 'A node did not answer.');
      return undefined;
    }
  }

  private async read(message: Msg): Promise<Envelope | undefined> {
    const { cipher, run, logger } = this.options;
    try {
      const envelope = JSON.parse(cipher.open(await unpack(this.connection, message, MOST_BYTES), run)) as Envelope;
      const now = Date.now();
      if (now - this.seen.since > 2 * FRESH) this.seen = { current: new Set(), earlier: this.seen.current, since: now };
      if (Math.abs(now - envelope.sent) > FRESH) throw new Error("It is over 30 s old, or the nodes' clocks disagree.");
      if (this.seen.current.has(envelope.nonce) || this.seen.earlier.has(envelope.nonce))
        throw new Error('It is a copy.');
      this.seen.current.add(envelope.nonce);
      return envelope;
    } catch (error) {
      logger.warn(`Ignored a message to this node. All nodes need the same MUSTER_SECRET. ${(error as Error).message}`);
      return undefined;
    }
  }
}
