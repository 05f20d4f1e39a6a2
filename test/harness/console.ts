import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { atEnd } from './cleanup.js';
import { program } from './programs.js';

const require = createRequire(import.meta.url);
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

let browser;
afterAll(async () => (await browser)?.close());

/**
 * Opens the built console in Chromium, by the link that a server prints. The test fails at its end if the page threw,
 * broke its content security policy or asked any other host for anything.
 */
export async function openConsole({ url, token }, path = '/', options = {}) {
  browser ??= require('playwright-core').chromium.launch({ executablePath: program('chromium'), args: QUIET });
  const context = await (await browser).newContext({ locale: 'en-US', timezoneId: 'UTC', baseURL: url, ...options });
  context.setDefaultTimeout(45_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => new URL(request.url()).origin !== url && faults.push(request.url()));
  atEnd(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(token ? `${path}#token=${token}` : path);

  const named =
    (role) =>
    (name, within = page) =>
      within.getByRole(role, { name, exact: true });
  const [button, link, group] = ['button', 'link', 'group'].map(named);
  const [dialog, chat] = [page.getByRole('dialog'), page.getByRole('log')];
  return {
    ...{ page, button, link, group, dialog, chat },
    sidebar: page.getByRole('navigation', { name: 'Sidebar' }),
    see: (text, within = page.getByRole('main')) => within.getByText(text).first().waitFor(),
    messages: () => page.locator('article .markdown').allTextContents(),
    async say(text) {
      const box = page.getByRole('textbox', { name: /^Message / });
      await box.fill(text);
      await box.press('Enter');
      await page.waitForFunction((element) => element.value === '', await box.elementHandle());
    },
    /** Fills in the open dialog by its labels, presses its button and waits for it to close. */
    async submit(action, fields = {}) {
      for (const [label, value] of Object.entries(fields))
        await dialog.getByLabel(new RegExp(`^${label}( \\*)?$`)).fill(value);
      await button(action, dialog).click();
      await button(action, dialog).waitFor({ state: 'detached' });
    },
    async choose(item, of) {
      await button(`More for ${of}`).click();
      await named('menuitem')(item).click();
    },
  };
}

/** What axe finds serious or critical, once the page has loaded all that it shows. */
export async function seriousFindings(page) {
  await page.waitForFunction(
    () =>
      document.querySelector('h1') &&
      !document.querySelector('.mantine-Loader-root[role=status]') &&
      document.getAnimations().every((animation) => animation.playState !== 'running'),
  );
  if (!(await page.evaluate('Boolean(window.axe)')))
    await page.evaluate(readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${page.url()} ${id}: ${node.html} ${node.failureSummary}`));
}
