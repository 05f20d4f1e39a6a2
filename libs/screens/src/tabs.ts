import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { BrowserContext, Dialog, Page } from 'playwright-core';
import { known } from '#lib/rules';
import type { Chromium } from './chromium.js';
import { secretsOf, withoutSecrets } from './secrets.js';

export const BROWSER_ACTIONS = [
  ...(['open', 'read', 'screenshot', 'click', 'type', 'select', 'key'] as const),
  ...(['scroll', 'back', 'tab', 'close_tab', 'accept'] as const),
];

export interface BrowserAction {
  action: (typeof BROWSER_ACTIONS)[number];
  url?: string;
  ref?: string;
  text?: string;
  submit?: boolean;
  tab?: number;
  pixels?: number;
}

export interface Sight {
  text: string;
  picture?: Buffer;
}

const ACTION_TIME = 15_000;
const LOAD_TIME = 45_000;
/** For what a click sets off to begin. */
const SETTLE = 300;
const CLOSE_TIME = 10_000;

/** The browser as a bot uses it: one tab at a time, read as an outline whose elements have references. */
export class Tabs {
  private readonly context: BrowserContext;
  private readonly dialogs = new EventEmitter();
  private current: Page | undefined;
  private dialog: Dialog | undefined;

  constructor(private readonly chromium: Chromium) {
    this.context = known(chromium.browser.contexts()[0], 'browser profile');
    this.context.setDefaultTimeout(ACTION_TIME);
    this.context.setDefaultNavigationTimeout(LOAD_TIME);
    this.context.on('page', (page) => (this.current = page));
    // With no listener, Playwright would dismiss the dialogs of a person who holds the screen.
    this.context.on('dialog', (dialog) => this.dialogs.emit('opened', (this.dialog = dialog)));
  }

  get isOpen(): boolean {
    return this.chromium.browser.isConnected();
  }

  get url(): string | undefined {
    return this.current?.url();
  }

  async act(action: BrowserAction, signal: AbortSignal): Promise<Sight> {
    const { dialog } = this;
    this.dialog = undefined;
    // A person may have answered it already.
    await (action.action === 'accept' ? dialog?.accept(action.text) : dialog?.dismiss())?.catch(() => undefined);
    const over = new AbortController();
    const either = AbortSignal.any([signal, over.signal]);
    const interrupted = once(this.dialogs, 'opened', { signal: either }).then(([opened]: Dialog[]) => ({
      text: `The page shows a dialog (${opened?.type()}): ${JSON.stringify(opened?.message())}. "accept" agrees to it, and any other action dismisses it.`,
    }));
    try {
      return await Promise.race([this.perform(action, either).then(() => this.look(action, either)), interrupted]);
    } catch (error) {
      signal.throwIfAborted();
      // The rest is Playwright's log of its attempts.
      const [problem = ''] = stripVTControlCharacters((error as Error).message).split('\n');
      throw new Error(withoutSecrets(problem.replace(/^\w+\.\w+: /, '')), { cause: error });
    } finally {
      over.abort();
    }
  }

  /** Goes to a page without waiting for it to load. One that fails shows why itself. */
  async reopen(url: string): Promise<void> {
    await (await this.page()).goto(url, { waitUntil: 'commit' }).catch(() => undefined);
  }

  /** Asks Chromium to quit, since it writes its cookies only now and then. */
  async close(): Promise<void> {
    const { browser, ended } = this.chromium;
    void browser
      .newBrowserCDPSession()
      .then((session) => session.send('Browser.close'))
      .catch(() => undefined);
    await Promise.race([ended, delay(CLOSE_TIME, undefined, { ref: false })]);
  }

  private async page(): Promise<Page> {
    if (this.current?.isClosed() !== false)
      this.current = this.context.pages().at(-1) ?? (await this.context.newPage());
    return this.current;
  }

  private async perform(given: BrowserAction, signal: AbortSignal): Promise<void> {
    const { action, url = '', ref, text = '', submit, tab = 0, pixels = 600 } = given;
    if (action === 'tab') {
      this.current = tab === 0 ? await this.context.newPage() : (this.context.pages()[tab - 1] ?? this.current);
      if (tab > this.context.pages().length) throw new Error(`There is no tab ${tab}.`);
    }
    const page = await this.page();
    await page.bringToFront();
    const element = page.locator(`aria-ref=${ref}`);
    if (ref && (await element.count().catch(() => 0)) === 0)
      throw new Error(`The page has no element ${ref} now. Read it again.`);
    signal.throwIfAborted();
    switch (action) {
      case 'read':
      case 'screenshot':
      case 'tab':
        return;
      case 'open':
        return void (await page.goto(url, { waitUntil: 'domcontentloaded', signal }));
      case 'back':
        return void (await page.goBack({ waitUntil: 'domcontentloaded', signal }));
      case 'close_tab':
        // Chromium quits with its last tab.
        if (this.context.pages().length === 1) await this.context.newPage();
        return page.close();
      case 'click':
        await element.click({ signal });
        break;
      case 'type':
        await element.fill(text, { signal });
        if (submit) await element.press('Enter', { signal });
        break;
      case 'select':
        await element.selectOption(text, { signal });
        break;
      case 'key':
        await page.keyboard.press(text);
        break;
      case 'scroll':
        await page.evaluate(`scrollBy(0, ${pixels})`);
        break;
      case 'accept':
    }
    await delay(SETTLE, undefined, { signal });
  }

  private async look({ action }: BrowserAction, signal: AbortSignal): Promise<Sight> {
    const page = await this.page();
    await page.waitForLoadState('domcontentloaded', { signal });
    const pages = this.context.pages();
    const tabs = pages.map((one, at) => `Tab ${at + 1}${one === page ? ' (this one)' : ''}: ${one.url()}`);
    const head = [`${await page.title()} <${page.url()}>`.trim(), ...(pages.length > 1 ? tabs : [])].join('\n');
    // Before and after, since a page may empty or fill a field in between.
    const before = await secretsOf(page);
    if (action === 'screenshot')
      return { text: withoutSecrets(head, before), picture: await page.screenshot({ signal }) };
    const outline = await page.ariaSnapshot({ mode: 'ai', signal });
    return { text: withoutSecrets(`${head}\n\n${outline}`, [...before, ...(await secretsOf(page))]) };
  }
}
