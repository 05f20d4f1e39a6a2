// NATS as the nodes' Nest microservices see it: messages are dropped, doubled, delayed and so put out of order.
import { ServerNats } from '@nestjs/microservices';

export class Network {
  /** The share of messages that something happens to. */
  trouble = 0;
  cutOff = new Set();
  #listeners = new Map();

  constructor(world) {
    this.world = world;
    ServerNats.prototype.createNatsClient = async () => this.connect();
  }

  #carry(from, to, arrive) {
    if (this.cutOff.has(from) || this.cutOff.has(to)) return;
    const { dice } = this.world;
    const [soon, late] = [dice.between(0, 2), dice.pick([50, 2000, 12_000]) * dice.next()];
    const delays = dice.chance(this.trouble) ? dice.pick([[], [late], [soon, late]]) : [soon];
    for (const delay of delays) this.world.after(delay, to, arrive);
  }

  connect() {
    const process = this.world.current;
    let closed = false;
    const publish = (subject, message) => {
      for (const { owner, callback } of this.#listeners.get(subject) ?? [])
        this.#carry(process, owner, () => callback({ subject, ...message(owner) }));
    };
    return {
      subscribe: (subject, { callback }) => {
        const listener = { owner: process, callback: (message) => closed || callback(null, message) };
        this.#listeners.set(subject, [...(this.#listeners.get(subject) ?? []), listener]);
      },
      publish: (subject, text) => publish(subject, () => ({ string: () => text })),
      request: (subject, data, { timeout }) =>
        new Promise((resolve, reject) => {
          const timer = setTimeout(reject, timeout, 'TIMEOUT');
          const hear = (answer) => (clearTimeout(timer), resolve({ data: answer }));
          publish(subject, (owner) => ({
            data,
            reply: '_INBOX.reply',
            respond: (answer) => this.#carry(owner, process, () => hear(answer)),
          }));
        }),
      status: () => [],
      flush: async () => undefined,
      isClosed: () => closed,
      close: async () => void (closed = true),
    };
  }
}
