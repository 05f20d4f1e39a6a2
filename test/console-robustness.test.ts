import { openConsole, seriousFindings } from './harness/console.js';
import { endpoint } from './harness/endpoint.js';
import { GUIDE, playing } from './harness/missions.js';
import { call } from './harness/mock-model.js';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const CHAT = '/agents/team/desk/chat';

it('serves the console under a strict policy, compressed, and leaves other paths to the API', async () => {
  const { url } = await serve();
  const [first, second] = await Promise.all([fetch(url), fetch(url + CHAT)]);
  const policy = first.headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(policy).not.toMatch(/unsafe|\*|http/);
  expect(second.headers.get('content-security-policy')).not.toBe(policy);
  const page = await first.text();
  expect(page).toContain(/'nonce-(.+?)'/.exec(policy)[1]);
  const script = await fetch(url + /src="(.+?)"/.exec(page)[1]);
  expect(script.headers.get('content-encoding')).toBe('gzip');
  expect(script.headers.get('cache-control')).toContain('immutable');
  for (const path of ['/v1/nothing', '/assets/nothing.js'])
    expect(await (await fetch(url + path)).json()).toMatchObject({ code: 'not_found' });
});

describeWith(['chromium'], 'the console under strain', () => {
  it('catches up after a restart with no gap or double, and keeps what is being typed', async () => {
    const behave = ({ wake }) => `Heard ${wake.text}`;
    const port = await freePort();
    const before = await serve({ behave, port });
    await before.team('desk', ['ann']);
    const { page, see, say, messages } = await openConsole(before, CHAT);
    await say('one');
    await see('Heard one');
    const box = page.getByRole('textbox', { name: 'Message desk' });
    await box.fill('half a thought');

    // On another port, so that these events certainly happen while the page cannot see them.
    const away = await before.restart({ port: 0 });
    await see('The server does not answer. This page');
    await box.press('Enter');
    await see('Check that it is running');
    await away.run('desk', 'two');
    const back = await away.restart({ port });
    await back.run('desk', 'three');
    await see('Heard three');
    await page.getByText('This page catches up').waitFor({ state: 'detached' });
    expect(await box.inputValue()).toBe('half a thought');

    await page.reload();
    expect(await box.inputValue()).toBe('half a thought');
    await box.press('Enter');
    await see('Heard half a thought');
    expect(await messages()).toEqual(
      ['one', 'two', 'three', 'half a thought'].flatMap((text) => [text, `Heard ${text}`]),
    );
  });

  it('posts a message once when its answer is lost and it is sent again', async () => {
    const muster = await serve();
    await muster.team('desk', ['ann']);
    const { page, see, say } = await openConsole(muster, CHAT);
    await page.route('**/messages', async (route) => {
      await route.fetch();
      await route.abort();
    });
    const box = page.getByRole('textbox', { name: 'Message desk' });
    await box.fill('only once');
    await box.press('Enter');
    await see('Check that it is running');
    await page.unrouteAll();
    await say('only once');
    expect(await muster.events('desk', 'message.posted')).toHaveLength(1);
  });

  it('streams an answer, pages back through a long chat, and shows ACKs and attachments in place', async () => {
    const written = latch();
    const muster = await serve({
      async behave({ agent, step, wake }, { onText }) {
        if (wake.text === 'stream') return (onText('The first half'), written.opened);
        if (step > 0) return '';
        if (wake.text === 'delegate') return [call('team_chat_send', { text: '@bob count them', ack_required: true })];
        if (agent === 'bob')
          return [call('ack_send', { message: wake.message, restatement: 'I am to count the sheep.' })];
        return wake.reason === 'ack' ? [call('ack_verify', { message: wake.message })] : '';
      },
    });
    await muster.team('desk', ['ann', 'bob']);
    const texts = Array.from({ length: 50 }, (_, at) => `note ${at}`);
    for (const text of texts) await muster.run('desk', text);
    await muster.run('desk', 'elsewhere', { thread: 'other' });
    const { page, button, see, say, messages } = await openConsole(muster, CHAT);
    await see('note 49');
    expect(await messages()).toEqual(texts.slice(10));
    await button('Show earlier messages').click();
    await see('note 0');
    expect(await messages()).toEqual(texts);

    await say('stream');
    await see('The first half', page.locator('.draft'));
    written.open('The first half, and the rest.');
    await see('and the rest.');
    expect(await page.getByRole('log').getByText('The first half').count()).toBe(1);

    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'sheep.txt', mimeType: 'text/plain', buffer: Buffer.from('baa') });
    await say('look');
    await button('sheep.txt · 3 B').waitFor();
    await say('delegate');
    await see('ACK from bob: I am to count the sheep.');
    await see('ann confirmed the ACK');
  });

  it('finds a tool call that lies far from every message', async () => {
    const gates = [latch(), latch()];
    const muster = await serve({
      async behave({ step }) {
        await gates[step].opened;
        return step === 0 ? [call('team_state_write', { key: 'needle', value: 1 })] : 'Written.';
      },
    });
    await muster.team('desk', ['ann']);
    const { chain } = await muster.call('message.post', { team: 'desk', text: 'Write it.' });
    const write = (_, at) => muster.call('state.put', { team: 'desk', key: 'hay', value: at });
    const fillLog = async (hundreds) => {
      for (let done = 0; done < hundreds; done++) await Promise.all(Array.from({ length: 100 }, write));
    };
    await fillLog(16);
    gates[0].open();
    await eventually(() => muster.requests.length === 2);
    await fillLog(3);
    gates[1].open();
    await muster.call('chain.get', { team: 'desk', chain, wait: 60 });

    const { button, chat, see, messages } = await openConsole(muster, CHAT);
    await see('Written.', chat);
    expect(await chat.getByText('needle').count()).toBe(0);
    await button('Look for more steps here').click();
    await see('needle', chat);
    await button('Look for more steps here').waitFor({ state: 'detached' });
    expect(await messages()).toEqual(['Write it.', 'Written.']);
  });

  it('shows script tags, event handlers and remote images as text', async () => {
    const remote = await endpoint(() => ({}));
    const name = '<img src=x onerror=window.ran=1>';
    const markup = `<script>window.ran = 1</script>\n\n<b onclick="window.ran = 1">bold</b> <img src="${remote.url}/a.png">`;
    const text = `${markup} ![chart](${remote.url}/b.png) [press](javascript:window.ran=1) **parsed**`;
    const muster = await serve({
      behave: ({ step }) =>
        [[call('team_state_write', { key: name, value: markup }), call('task_create', { subject: name })], text][step],
    });
    await muster.team(name, [{ name, description: markup }], { description: markup });
    await muster.run(name, 'Go.');
    await muster.call('preset.publish', { team: name });

    const { page, link, group, chat, sidebar, see } = await openConsole(muster);
    const expectInert = async () => {
      expect(await page.locator('body :is(script, [onerror], [onclick], img:not([src^="/assets/"]))').count()).toBe(0);
      expect(await page.evaluate(() => window.ran)).toBeUndefined();
    };
    await chat.locator('strong').waitFor();
    for (const piece of ['<script>window.ran = 1</script>', '<b onclick=', `[chart] ${remote.url}/b.png`, name])
      await see(piece, chat);
    expect(await chat.getByText('press').getAttribute('href')).toBeNull();
    await see('<script>', group(name));
    await see(name, sidebar);
    await expectInert();
    const places = { Overview: '.rows', Graph: '.canvas', Tasks: '.board', Audit: '.timeline', Marketplace: '.cards' };
    for (const [place, part] of Object.entries(places)) {
      await link(place).click();
      await see(name, page.locator(part));
      await expectInert();
    }
    expect(remote.requests).toEqual([]);
  });

  it('speaks Korean, completes mentions, and sends nothing while a syllable is being composed', async () => {
    const muster = await serve();
    await muster.team('desk', ['편집자', '리서처']);
    const { page, see } = await openConsole(muster, CHAT, { locale: 'ko-KR' });
    await see('아직 메시지가 없습니다');
    const box = page.getByRole('textbox', { name: 'desk에 메시지 보내기' });
    await box.pressSequentially('@리');
    await page.getByRole('option', { name: '리서처' }).waitFor();
    await box.press('Enter');
    expect(await box.inputValue()).toBe('@리서처 ');

    const input = await page.context().newCDPSession(page);
    await input.send('Input.imeSetComposition', { text: '안', selectionStart: 1, selectionEnd: 1 });
    await input.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Enter',
      code: 'Enter',
      windowsVirtualKeyCode: 13,
    });
    await input.send('Input.insertText', { text: '안녕' });
    await box.press('Enter');
    await see('리서처 · 깨움');
    expect((await muster.events('desk', 'message.posted')).map(({ data }) => data.text)).toEqual(['@리서처 안녕']);
  });

  it.each(['en-US', 'ko-KR'])('loads less than 300 kB at first, in %s', async (locale) => {
    const muster = await serve();
    await muster.team('desk', [{ name: 'ann', tools: ['computer'] }]);
    const places = { '/welcome': 'main h2', [CHAT]: 'textarea', '/agents/bot/desk/ann': 'textarea' };
    for (const [path, shown] of Object.entries(places)) {
      const { page } = await openConsole(muster, path, { locale });
      await page.locator(shown).first().waitFor();
      const bytes = await page.evaluate(async () => {
        await document.fonts.ready;
        const files = performance.getEntries().filter(({ name }) => !name.includes('/v1/'));
        return files.reduce((sum, { encodedBodySize = 0 }) => sum + encodedBodySize, 0);
      });
      expect(bytes).toBeGreaterThan(200_000);
      expect(bytes).toBeLessThan(300_000);
      await page.close();
    }
  });

  it('asks for a token, offers a viewer nothing to change, and notices when the token is revoked', async () => {
    const muster = await serve();
    await muster.team('desk', ['ann']);
    const viewer = await muster.call('token.create', { name: 'guest', role: 'viewer' });
    const { page, button, see } = await openConsole({ url: muster.url }, CHAT);
    const signIn = async (token) => {
      await page.getByLabel('Token').fill(token);
      await button('Sign in').click();
    };
    await signIn('not-the-token');
    await page.getByRole('alert').waitFor();
    await signIn(viewer.token);
    await see('No messages yet');
    expect(await button('Send').or(button('Publish')).or(button('Add a key')).count()).toBe(0);
    await muster.call('token.revoke', { id: viewer.id });
    await see('Sign in to Muster');
  });

  const looks = {
    'light and wide': { colorScheme: 'light' },
    'dark at the width of a phone': { colorScheme: 'dark', viewport: { width: 375, height: 720 } },
  };
  it.each(Object.keys(looks))('has no serious axe finding and fits the screen, %s', async (look) => {
    const mission = playing({ plan: GUIDE });
    const work = [
      call('team_chat_send', { text: '@bob @cy see **this** and [that](https://example.com)' }),
      call('team_state_write', { key: 'plan', value: { step: 1 } }),
      call('task_create', { subject: 'Check it', owner: 'bob' }),
      call('memory_write', { name: 'note', text: 'Remember.' }),
    ];
    const behave = (situation, request) => (situation.wake?.text === 'Go.' ? work : mission(situation, request));
    const muster = await serve({ behave, env: { MUSTER_MODEL: 'mock/model' } });
    const edges = [{ from: 'ed', to: 'bob', label: 'facts' }];
    await muster.team('desk', [{ name: 'ed', approve: ['memory_write'] }, 'bob', 'cy'], { edges });
    await muster.call('message.post', { team: 'desk', text: 'Go.' });
    await muster.call('room.create', { team: 'desk', name: 'standup', members: ['bob', 'cy'] });
    await muster.call('routine.create', {
      team: 'desk',
      agent: 'bob',
      name: 'brief',
      schedule: 'every 2h',
      prompt: 'News?',
    });
    await muster.call('preset.publish', { team: 'desk' });
    await muster.call('mission.start', { goal: 'Write a guide', name: 'guide', yes: true });
    await eventually(async () => (await muster.call('mission.get', { team: 'guide', wait: 30 })).result);

    const { page, button } = await openConsole(muster, '/welcome', { ...looks[look], reducedMotion: 'reduce' });
    const pages = {
      '/welcome': 'Try the example',
      [CHAT]: 'Exact arguments',
      '/agents/team/desk': 'Tokens a day',
      '/agents/team/desk/graph': 'facts',
      '/agents/team/desk/tasks': 'Check it',
      '/agents/team/desk/audit?at=12': 'tokens that day',
      '/agents/room/desk/standup': 'No messages yet',
      '/inbox': 'Exact arguments',
      '/missions/guide': 'Scorecard',
      '/marketplace/main/desk': 'What it asks for',
      '/usage': 'Who spent it',
      '/settings': 'Appearance',
      '/agents/bot/desk/bob': 'Talk to bob',
    };
    const findings = [];
    for (const [path, sign] of Object.entries(pages)) {
      await page.evaluate((to) => history.pushState(null, '', to), path);
      await page.getByRole('main').getByText(sign).first().waitFor();
      findings.push(...(await seriousFindings(page)));
      const isTooWide = await page
        .getByRole('main')
        .evaluate((main) =>
          [main, ...main.querySelectorAll('.page-body')].some((box) => box.scrollWidth > box.clientWidth),
        );
      if (isTooWide) findings.push(`${path} is wider than the screen`);
    }
    await button('Edit').click();
    await button('Advanced').click();
    await page.getByRole('group', { name: 'Tools' }).waitFor();
    expect([...findings, ...(await seriousFindings(page))]).toEqual([]);
  });
});
