import { pino } from 'pino';
import { storedText } from './harness/commits.js';
import { openConsole, seriousFindings } from './harness/console.js';
import { call } from './harness/mock-model.js';
import { describeWith } from './harness/programs.js';
import { DESKTOP, shop, store } from './harness/screens.js';
import { eventually } from './harness/waiting.js';
import { obedient } from './harness/workbench.js';

const [KEYED, PASTED] = ['c0rrect-Horse!', '말 배터리'];

describeWith(DESKTOP, 'the screen in the console', () => {
  it('lets a person log in for a bot, which never learns the password', async () => {
    const web = await store(KEYED + PASTED);
    const lines = [];
    const logger = pino({ level: 'trace' }, { write: (line) => lines.push(line) });
    function behave(situation, request) {
      const { step, thread, wake } = situation;
      if (thread !== 'main') return wake.reason === 'screen' ? '' : obedient(situation, request);
      if (wake.reason === 'screen')
        return step === 0 ? [call('browser', { action: 'read' })] : obedient(situation, request);
      const open = call('browser', { action: 'open', url: `${web.url}/login` });
      return step === 0 ? [open, call('screen_ask_help', { request: 'Log in, please.' })] : 'I wait for your login.';
    }
    const muster = await shop({ file: { hosts: [web.host] }, behave, logger });
    const { chain } = await muster.call('message.post', { team: 'shop', text: 'Check my orders.' });
    const { page, button, link, see } = await openConsole(muster, '/inbox');
    const work = () => muster.call('chain.get', { team: 'shop', chain });
    await eventually(async () => (await work()).status === 'waiting');
    await see('buyer needs you at its screen: Log in, please.');
    await link('Open').click();
    await see('You are watching.');

    await button('Take over').click();
    await see('You hold the screen.');
    const picture = page.locator('[aria-label="The screen of buyer"][aria-busy=false] canvas');
    await picture.click();
    await page.keyboard.type(KEYED);
    for (const [tool, action] of [
      ['browser', 'read'],
      ['computer_use', 'screenshot'],
    ])
      expect(await muster.use(tool, { action })).toMatch(/^ERROR human_has_control/);
    expect(await seriousFindings(page)).toEqual([]);

    await page.reload();
    await see('You hold the screen.');
    const box = page.getByRole('textbox', { name: /^Paste or write/ });
    await box.fill(PASTED);
    await button('Type on the screen').click();
    await page.waitForFunction((element) => element.value === '', await box.elementHandle());
    await picture.click();
    await page.keyboard.press('Enter');
    await eventually(() => web.asked.includes('/account'));
    await button('Hand back').click();

    await eventually(async () => (await work()).status === 'settled');
    expect((await work()).result).toContain('Welcome, Pat');
    expect((await muster.call('inbox.list', {})).items).toEqual([]);
    const events = await muster.events('shop');
    expect(events.map(({ type }) => type).filter((type) => type.startsWith('screen.'))).toEqual([
      'screen.taken',
      'screen.handed_back',
    ]);

    const kept = [JSON.stringify([events, muster.requests, lines]), await storedText(muster)].join();
    expect(kept).toContain('Log in, please.');
    expect([KEYED, PASTED].filter((part) => kept.includes(part))).toEqual([]);
  }, 240_000);
});
