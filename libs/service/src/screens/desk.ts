import { Refusal, type RequestKey } from '#lib/rules';
import type { Computer, Site } from '#lib/screens';
import { InOrder } from '../in-order.js';

export const HUMAN_HAS_CONTROL =
  'human_has_control: a person holds your screen. End your turn. You are woken when they hand it back.';

/** How a desk gets its computer, with the settings as they are now. */
export type Boot = (headless: boolean) => Promise<Computer>;

/** What is to run, given what does. It throws if that may not be started. */
export type Choose = (running: Computer | undefined) => 'desktop' | 'headless';

const MOST_REMEMBERED = 64;

type User = 'bot' | 'person';

/** One bot's place on this node: its computer while that runs, and the order in which it is used. */
export class Desk {
  computer: Computer | undefined;
  isStarting = false;
  /** Where its browser last was, for the person who comes to help after it has stopped. */
  private url: string | undefined;
  private usedAt = performance.now();
  private readonly underWay = new Map<AbortController, User>();
  private readonly typed = new Map<string, Promise<void>>();
  private readonly order = new InOrder();

  get desktop(): Computer | undefined {
    return this.computer?.headless === false ? this.computer : undefined;
  }

  /** In milliseconds. */
  get idleFor(): number {
    return this.underWay.size > 0 || this.isStarting ? 0 : performance.now() - this.usedAt;
  }

  touch(): void {
    this.usedAt = performance.now();
  }

  /**
   * A desktop serves for a headless browser too, and takes the place of one. `choose` is asked only after the stops
   * that came first, or a bot could start again what a person has just stopped.
   */
  start(choose: Choose, boot: Boot): Promise<Computer> {
    return this.order.run('switch', async () => {
      const headless = choose(this.computer) === 'headless';
      if (this.computer && (headless || this.desktop)) return this.computer;
      const replaces = this.computer !== undefined;
      this.isStarting = true;
      try {
        await this.halt();
        const computer = (this.computer = await boot(headless));
        void computer.ended.then(() => (this.computer === computer ? this.halt() : undefined));
        if (replaces) await this.showBrowser(computer);
        return computer;
      } finally {
        this.isStarting = false;
        this.touch();
      }
    });
  }

  /** A start that is under way finishes first, so `only` is asked about what it has started. */
  stop(only: (site: Site) => boolean = () => true): Promise<void> {
    return this.order.run(
      'switch',
      async () => void (this.computer && only(this.computer.site) && (await this.halt())),
    );
  }

  /** Opens the browser where it was, unless it is open. */
  async showBrowser(computer: Computer): Promise<void> {
    if (computer.hasBrowser) return;
    const { url } = this;
    const tabs = await computer.browser();
    if (url?.startsWith('http')) await tabs.reopen(url);
  }

  /** Uses the mouse, keyboard or browser, after whatever else does. What is cut off gives no result, not even a late one. */
  async use<T>(user: User, given: AbortSignal, action: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const cut = new AbortController();
    const signal = AbortSignal.any([given, cut.signal]);
    this.underWay.set(cut, user);
    try {
      return await this.order
        .run('action', () => (signal.throwIfAborted(), action(signal)))
        .finally(() => signal.throwIfAborted());
    } finally {
      this.underWay.delete(cut);
      this.touch();
    }
  }

  /** Types once for a request that is sent again. Only memory knows it, since its digest could give a password away. */
  once(request: RequestKey | undefined, type: () => Promise<void>): Promise<void> {
    if (!request) return type();
    const name = `${request.digest} ${request.key}`;
    const typing = this.typed.get(name) ?? type();
    this.typed.set(name, typing);
    for (const old of [...this.typed.keys()].slice(0, -MOST_REMEMBERED)) this.typed.delete(old);
    return typing;
  }

  /** The screen has passed from one party to another: nothing of the last one's may go on, stay pressed or be pasted. */
  changeHands(to: User): void {
    for (const [cut, user] of this.underWay)
      if (to === 'person' || user === 'person') cut.abort(new Refusal('conflict', HUMAN_HAS_CONTROL));
    for (const viewer of this.computer?.viewers.values() ?? []) viewer.letGo();
    this.computer?.hands.forget();
    this.typed.clear();
    this.touch();
  }

  private async halt(): Promise<void> {
    const { computer } = this;
    this.computer = undefined;
    this.url = computer?.url ?? this.url;
    await computer?.stop();
  }
}
