import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '#lib/rules';
import type { Child } from '#lib/sandbox';
import { launchChromium } from './chromium.js';
import { startDesktop, VNC_SOCKET } from './desktop.js';
import { Hands } from './hands.js';
import { keeperSource } from './keeper.js';
import type { Leftovers } from './leftovers.js';
import { cannotStart, requireReady, type Site } from './readiness.js';
import { screenshot } from './screenshot.js';
import { Shell } from './shell.js';
import { Tabs } from './tabs.js';
import { Viewer } from './viewer.js';

const START_TIME = 60_000;
const LEAVE_TIME = 5000;
const MOST_VIEWERS = 16;

/** One run of a bot's desktop with its browser, or of a browser alone. */
export class Computer {
  readonly hands: Hands;
  readonly viewers = new Map<string, Viewer>();
  /** Resolves when none of its processes is left, whatever ended it. */
  readonly ended: Promise<unknown>;
  private readonly shell: Shell;
  private launching: Promise<Tabs> | undefined;
  private tabs: Tabs | undefined;

  private constructor(
    readonly site: Site,
    readonly headless: boolean,
    private readonly keeper: Child,
    clearUp: () => Promise<void>,
  ) {
    this.shell = new Shell(keeper);
    this.hands = new Hands(this.shell);
    this.ended = keeper.exited.then(clearUp).catch(() => undefined);
  }

  static async start(site: Site, headless: boolean, leftovers: Leftovers): Promise<Computer> {
    await requireReady(site, headless);
    const { sandbox, home, workspace, hosts, unguarded } = site;
    // A sandbox takes its processes with it.
    const mark = sandbox.confines ? randomUUID() : await leftovers.note();
    const keeper = await sandbox
      .spawn({
        command: [sandbox.confines ? 'node' : process.execPath, '-e', keeperSource(mark)],
        folder: workspace ?? home,
        mounts: workspace ? [{ path: home, writable: true }] : [],
        hosts,
        unguarded,
        env: {
          HOME: home,
          SHELL: '/bin/bash',
          XDG_CURRENT_DESKTOP: 'XFCE',
          XDG_MENU_PREFIX: 'xfce-',
          NO_AT_BRIDGE: '1',
          // Far above the displays of the machine's own users.
          ...(!headless && { DISPLAY: `:${randomInt(1000, 59_000)}` }),
        },
      })
      .catch((error: Error) => Promise.reject(cannotStart(error.message)));
    const computer = new Computer(site, headless, keeper, async () =>
      sandbox.confines ? undefined : leftovers.clear(mark),
    );
    if (!headless) await computer.showDesktop();
    return computer;
  }

  get hasBrowser(): boolean {
    return this.tabs?.isOpen ?? false;
  }

  /** The address of the bot's tab. */
  get url(): string | undefined {
    return this.tabs?.url;
  }

  /** The hosts that it was kept from, so far. */
  get refused(): ReadonlySet<string> {
    return this.keeper.refused;
  }

  /** Starts the browser, unless it runs. Anyone on the desktop may have closed it. */
  browser(): Promise<Tabs> {
    if (this.tabs?.isOpen) return Promise.resolve(this.tabs);
    return (this.launching ??= launchChromium(this.shell, this.site, this.headless)
      .then((chromium) => (this.tabs = new Tabs(chromium)))
      .finally(() => (this.launching = undefined)));
  }

  screenshot(): Promise<Buffer> {
    return screenshot(this.shell.connect(VNC_SOCKET));
  }

  /** Opens a VNC connection for the bearer of a token, and gives its name among `viewers`. */
  watch(token: string, holds: boolean): string {
    // Those who only watch must not be able to keep out the one who has to type.
    const rivals = [...this.viewers.values()].filter((viewer) => !holds || viewer.token === token);
    if (rivals.length >= MOST_VIEWERS)
      throw new Refusal('over_limit', `A screen can have ${MOST_VIEWERS} viewers. Close one first.`);
    const id = randomUUID();
    this.viewers.set(id, new Viewer(this.shell.connect(VNC_SOCKET), token, () => this.viewers.delete(id)));
    return id;
  }

  async stop(): Promise<void> {
    await this.tabs?.close();
    this.keeper.stdin.end();
    await Promise.race([this.keeper.exited, delay(LEAVE_TIME, undefined, { ref: false })]);
    await this.keeper.kill();
    await this.ended;
  }

  private async showDesktop(): Promise<void> {
    const late = delay(START_TIME, undefined, { ref: false }).then(() => undefined);
    try {
      const xvnc = await Promise.race([startDesktop(this.shell, this.site.geometry), late]);
      if (!xvnc) throw cannotStart(`The desktop was not ready after ${START_TIME / 1000} seconds.`);
      void xvnc.ended.then(() => this.stop());
    } catch (error) {
      await this.stop();
      throw cannotStart((error as Error).message);
    }
  }
}
