import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromium, type Browser, type Page } from 'playwright-core';
import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import type { Model, ModelPart } from '../../../dist/libs/models/src/index.js';
import { jsonClient } from '../machine/http.js';
import { freePort, launch, retried } from '../machine/programs.js';
import { newDatabase } from '../muster/database.js';
import { caughtUp, openMuster } from '../muster/node.js';
import { relayTeam, runChain, TOKEN, toolCall, WAIT } from '../muster/relay.js';
import { percentile, table, type Section } from '../section.js';
import { AGENTS, randomText } from '../workload.js';

const CLI = fileURLToPath(new URL('../../../dist/apps/cli/src/main.js', import.meta.url));
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

const PER_CHAIN = AGENTS.length + 1;
const RELAYED = 100;
const PER_ANSWER = 100;
const OPENINGS = 7;

interface Chat {
  team: string;
  messages: number;
  /** Selects its last message. */
  last: string;
}

/** Posts many messages with each answer. It says that its window is full, so its transcript is kept short. */
const talker: Model = {
  id: 'talker/instant',
  contextWindow: 200_000,
  maxOutput: 8192,
  answer({ situation }) {
    const send = (_: unknown, at: number): ModelPart =>
      toolCall('team_chat_send', { text: randomText(), end_turn: at === PER_ANSWER - 2 });
    const parts: ModelPart[] =
      situation.purpose === 'summary'
        ? [{ type: 'text', text: randomText() }]
        : Array.from({ length: PER_ANSWER - 1 }, send);
    return Promise.resolve({ parts, usage: { input: 190_000, cached: 0, output: 8000 }, cost: 0 });
  },
};

/**
 * Fills a team's main thread. The latest messages, which the page shows, are the relay's, with their mentions, tool
 * calls and state writes. Those before them only have to be there, so they do not take a turn each.
 */
async function writeChat(store: StoreLocation, team: string, atLeast: number): Promise<Chat> {
  const muster = await openMuster(store, {}, { talker: () => talker });
  const relay = relayTeam(team);
  await muster.call('team.apply', {
    ...relay,
    agents: [...(relay.agents ?? []), { name: 'talker', model: talker.id }],
  });
  for (let written = RELAYED; written < atLeast; written += PER_ANSWER) {
    const { chain } = await muster.call('message.post', { team, to: 'talker', text: 'Talk.' });
    await muster.call('chain.get', { team, chain, wait: WAIT });
  }
  for (let written = 0; written < RELAYED; written += PER_CHAIN) await runChain(muster, team, 'Go **on**.', 'main');
  await caughtUp(muster);
  const chat = { team, messages: 0, last: '' };
  for (let after: string | null | undefined; after !== null;) {
    const page = await muster.call('message.list', { team, after, limit: 1000 });
    chat.messages += page.items.length;
    if (page.items.length > 0) chat.last = `[data-message="${page.items.at(-1)?.id}"]`;
    after = page.next;
  }
  await muster.close();
  if (chat.messages < atLeast) throw new Error(`The chat of ${team} has only ${chat.messages} messages.`);
  return chat;
}

/** The kilobytes of every file that a browser with an empty cache fetches for a page, as they travel. */
async function sizeOf(browser: Browser, url: string, shown: string): Promise<Record<'all' | 'onDemand', number>> {
  const page = await browser.newPage();
  await page.goto(`${url}#token=${TOKEN}`);
  await page.locator(shown).first().waitFor({ state: 'attached' });
  await page.evaluate('document.fonts.ready.then(() => {})');
  const files = await page.evaluate<{ name: string; size: number }[]>(
    `performance.getEntries().filter((entry) => entry.encodedBodySize && !entry.name.includes('/v1/'))
      .map((entry) => ({ name: entry.name, size: entry.encodedBodySize / 1000 }))`,
  );
  await page.close();
  const sum = (some: typeof files): number => some.reduce((total, { size }) => total + size, 0);
  return { all: sum(files), onDemand: sum(files.filter(({ name }) => name.includes('/markdown-parser-'))) };
}

/** From the start of the navigation until the latest messages are on the page, in milliseconds. */
async function timeToOpen(page: Page, url: string, { team, last }: Chat): Promise<number> {
  await page.goto('about:blank');
  await page.goto(`${url}/agents/team/${team}/chat#token=${TOKEN}`, { waitUntil: 'commit' });
  await page.locator(last).waitFor();
  return page.evaluate<number>('window.shownAt');
}

export const consolePages: Section = {
  title: 'The console in Chromium',
  async run({ repeats, scale }) {
    await using database = await newDatabase('embedded');
    const short = await writeChat(database.store, 'short', RELAYED);
    const long = await writeChat(database.store, 'long', 100_000 * scale);
    const port = String(await freePort());
    const url = `http://127.0.0.1:${port}`;
    await using server = launch(process.execPath, [CLI, 'serve'], { env: { ...database.env, MUSTER_PORT: port } });
    await server.whileAlive(retried(() => jsonClient(url, {})('GET', '/readyz')));
    const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
    await using browser = await chromium.launch({ executablePath, args: QUIET });

    const sizes = [];
    for (const [name, path, shown] of [
      ['first visit', '/welcome', 'text=Try the example'],
      ['chat', '/agents/team/short/chat', 'article strong'],
      ['graph', '/agents/team/short/graph', 'main:has(.edge) article strong'],
      ['usage', '/usage', '.recharts-surface'],
    ] as const) {
      const { all, onDemand } = await sizeOf(browser, url + path, shown);
      sizes.push([name, all - onDemand, onDemand]);
    }

    const page = await browser.newPage();
    await page.addInitScript(`new MutationObserver(() => {
      if (document.querySelector('article')) window.shownAt ??= performance.now();
    }).observe(document, { childList: true, subtree: true })`);
    const runs = [short, long].map((chat) => ({ chat, times: [] as number[] }));
    // The first opening fills the browser's cache, and is not counted.
    await timeToOpen(page, url, short);
    for (let opening = 0; opening < OPENINGS * repeats; opening++)
      for (const { chat, times } of runs) times.push(await timeToOpen(page, url, chat));
    const base = percentile(runs[0]?.times ?? [], 0.5);
    const rows = runs.map(({ chat, times }) => {
      const median = percentile(times, 0.5);
      return [chat.messages, median, median / base, Math.max(...times)];
    });
    return [
      table(['page, with an empty cache', 'kB with the font, gzipped', 'then the Markdown parser, kB'], sizes),
      table(['messages', 'median ms to open', 'ratio', 'slowest ms'], rows),
    ].join('\n\n');
  },
};
