import { NatsContext, ServerNats, type MessageHandler } from '@nestjs/microservices';
import type { Msg, NatsConnection, Subscription } from 'nats';
import type { Logger } from 'pino';
import { lastValueFrom } from 'rxjs';
import { connectionOptions, isInbox, pack, unpack } from '#lib/nats';
import type { Traffic } from '../traffic.js';
import type { Body } from './operations.controller.js';

const QUEUE = 'muster';

/** Nest's NATS server without Nest's envelope: a request is its JSON, a reply is its JSON, and both may be parcels. */
export class PlainJsonServer extends ServerNats {
  private readonly taking: Subscription[] = [];

  constructor(
    url: string,
    private readonly bodyLimit: number,
    private readonly traffic: Traffic,
    private readonly log: Logger,
  ) {
    super(connectionOptions(url));
  }

  get connection(): NatsConnection {
    return this.unwrap<NatsConnection>();
  }

  override bindEvents(connection: NatsConnection): void {
    for (const [subject, handler] of this.messageHandlers) {
      const callback = (error: Error | null, message: Msg): void => {
        if (error) return this.log.error({ err: error }, `NATS refuses this node the subject ${subject}.`);
        this.answer(handler, message)
          .catch((err: unknown) => this.log.warn({ err }, 'A NATS request was not answered.'))
          .finally(this.traffic.begin());
      };
      this.taking.push(connection.subscribe(subject, { queue: QUEUE, callback }));
    }
  }

  /** Leaves the queue group. Requests that NATS has already sent this way are still taken. */
  async leave(): Promise<void> {
    await Promise.all(this.taking.map((subscription) => subscription.drain()));
  }

  private async answer(handler: MessageHandler, message: Msg): Promise<void> {
    const { connection } = this;
    if (message.reply && !isInbox(message.reply)) throw new Error('Its reply subject does not begin with _INBOX.');
    const body: Body = { read: () => unpack(connection, message, this.bodyLimit) };
    const context = new NatsContext([message.subject, message.headers]);
    const reply: unknown = await lastValueFrom(this.transformToObservable(await handler(body, context)));
    if (!message.reply) return;
    const { data, headers } = pack(connection, Buffer.from(JSON.stringify(reply)));
    message.respond(data, { headers });
  }
}
