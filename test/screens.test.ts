import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { cli } from './harness/cli.js';
import { describeWith } from './harness/programs.js';
import { buyer, DESKTOP, processesIn, SCREEN, shop, socketTo, store, viewer } from './harness/screens.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';
import { site } from './harness/workbench.js';

const refOf = (outline, name) => new RegExp(`"${name}".*?\\[ref=(\\w+)\\]`).exec(outline)[1];
const refusalOf = async (socket) => json((await once(socket, 'unexpected-response'))[1]);

describeWith(DESKTOP, 'a screen in the sandbox', () => {
  it('types any script, and takes input from its holder alone', async () => {
    const pad = await store();
    const muster = await shop({ file: { hosts: [pad.host] } });
    const { use, call, status, url } = muster;
    const act = (action, more) => use('computer_use', { action, ...more });
    const typed = async (text) => {
      await eventually(() => pad.typed().length >= text.length);
      expect(pad.typed()).toBe(text);
    };
    await use('browser', { action: 'open', url: `${pad.url}/pad` });
    await act('click', { x: 500, y: 400 });
    const text = '안녕하세요, 값은 ₩5,000 ± é€😀\n-- <a href="x">|\\^`~$(y) & \'z\'\n둘째 줄';
    await act('type', { text });
    await typed(text);
    const shown = JSON.stringify(muster.requests.at(-1).messages);
    expect(shown).toContain('image/png');
    expect(JSON.stringify(await muster.events('shop'))).not.toContain('iVBOR');
    expect(await act('click', { x: 1024, y: 0 })).toMatch(/^ERROR .*outside the screen/);
    expect(await act('drag', { x: 1, y: 1 })).toMatch(/^ERROR .*needs to_x and to_y/);
    expect(await act('key', { text: 'ctrl+nonsense' })).toMatch(/^ERROR There is no key/);
    await act('key', { text: 'ctrl+a backspace' });
    await eventually(() => pad.typed() === '');

    const as = async (name, role) => driverFor({ url, ...(await call('token.create', { name, role })) });
    const [pat, namesake, guest] = [await as('pat', 'member'), await as('pat', 'member'), await as('guest', 'viewer')];
    expect(await refusalOf(socketTo(url))).toMatchObject({ status: 401 });
    const [ours, theirs, watching] = await Promise.all([pat, namesake, guest].map(viewer));
    await ours.press('early');

    const slow = act('wait', { amount: 30 });
    await eventually(async () => (await muster.events('shop', 'call.started')).at(-1).data.tool === 'computer_use');
    await pat.call('screen.take_over', SCREEN);
    expect(await slow).toMatch(/^ERROR human_has_control/);
    await Promise.all([theirs.press('other'), watching.press('guest')]);
    await expect(namesake.call('screen.type', { ...SCREEN, text: 'x' })).rejects.toThrow('Take over');
    await ours.press('Mine!');
    await typed('Mine!');
    const paste = () =>
      muster.server.muster.call(
        'screen.type',
        { ...SCREEN, text: '비밀 번호' },
        { token: pat.token, key: 'sent twice' },
      );
    await Promise.all([paste(), paste()]);
    await typed('Mine!비밀 번호');
    const shell = cli({ MUSTER_URL: url, MUSTER_TOKEN: pat.token });
    expect(await shell.start(['screen', 'type', 'buyer'], { input: ' é\n' }).ended).toMatchObject({ code: 0 });
    await typed('Mine!비밀 번호 é');

    ours.socket.terminate();
    await eventually(async () => (await status()).viewers === 2);
    expect(await status()).toMatchObject({ held_by: 'pat', yours: false });
    expect(await act('screenshot')).toMatch(/^ERROR human_has_control/);

    await Promise.all(Array.from({ length: 14 }, () => guest.call('screen_viewer.open', SCREEN)));
    await expect(guest.call('screen_viewer.open', SCREEN)).rejects.toThrow('16 viewers');
    const again = await viewer(pat);
    await namesake.call('screen.hand_back', SCREEN);
    await again.press('late');
    // What the person had pasted is no longer on the clipboard.
    await act('key', { text: 'ctrl+v period' });
    await typed('Mine!비밀 번호 é.');

    await act('drag', { x: 900, y: 135, to_x: 1, to_y: 135 });
    await act('key', { text: 'Delete' });
    await eventually(() => pad.typed() === '');
    await act('scroll', { x: 500, y: 400, direction: 'up', amount: 1 });
    await typed('up');

    // The first entry of the menu is a terminal, which starts in the workspace. A click or a key that comes before
    // its window is lost.
    const read = (path) => call('workspace.read', { team: 'shop', path });
    const hasShell = () => processesIn(muster.server.config.data).some(({ name }) => name === 'bash');
    await eventually(async () => {
      await act('key', { text: 'Escape' });
      await act('click', { x: 50, y: 12 });
      await act('click', { x: 50, y: 40 });
      return eventually(hasShell, 15_000);
    });
    await eventually(() => act('type', { text: '\ntouch ready\n' }).then(() => read('ready')));
    const file = (path) => eventually(() => read(path));
    for (const layout of ['ru', 'de']) {
      await act('type', { text: `setxkbmap ${layout} && touch ${layout}\n` });
      await file(layout);
    }
    await act('type', { text: "echo 'yz ^`@{}' >half\necho 한글 €>>half; mv half all\n" });
    expect(Buffer.from((await file('all')).data, 'base64').toString()).toBe('yz ^`@{}\n한글 €\n');

    expect((await status()).refused_hosts).toEqual([]);
    const { data } = muster.server.config;
    expect(processesIn(data).map(({ name }) => name)).toEqual(expect.arrayContaining(['Xvnc', 'xfwm4', 'chromium']));
    await call('screen.stop', SCREEN);
    await watching.closed;
    await eventually(() => processesIn(data).length === 0);
  }, 240_000);

  it('browses headless within its hosts, and keeps its logins to itself', async () => {
    const [web, elsewhere] = await Promise.all([store(), site()]);
    const colleague = { name: 'clerk', tools: ['terminal', 'files'] };
    const muster = await shop({ file: { hosts: [web.host] }, others: [colleague] });
    const browse = (action, more) => muster.use('browser', { action, headless: true, ...more });
    await browse('open', { url: `${web.url}/enter` });
    expect(await muster.status()).toMatchObject({ state: 'headless', browser: true });

    const form = await browse('open', { url: `${web.url}/form` });
    expect(form).toContain('PIN: yours');
    expect(form).not.toMatch(/left|hind|904417|unmasked/);
    expect(await browse('type', { ref: refOf(form, 'Name'), text: '김 "Pat"' })).toContain('김');
    expect(await browse('select', { ref: refOf(form, 'Size'), text: 'L' })).toContain('option "L" [selected]');
    expect(await browse('click', { ref: refOf(form, 'Order') })).toContain('dialog (confirm): "Sure?"');
    expect(await browse('accept')).toContain('Ordered');
    expect(await browse('click', { ref: 'e999' })).toMatch(/^ERROR The page has no element e999/);
    await browse('click', { ref: refOf(form, 'File') });
    await eventually(async () =>
      (await muster.use('file_read', { path: 'downloads/bill.txt' }, 'clerk')).includes('12'),
    );
    await browse('click', { ref: refOf(form, 'Account') });
    await eventually(async () => /Tab 2 \(this one\)[^]*Welcome/.test(await browse('read')));
    expect(await browse('close_tab')).toContain('Ordered');
    await browse('screenshot');
    expect(JSON.stringify(muster.requests.at(-1).messages)).toContain('image/png');

    expect(await browse('open', { url: 'file:///etc/passwd' })).toMatch(/^ERROR .*must begin with http/);
    expect(await browse('open', { url: elsewhere.url })).toContain(`It was kept from ${elsewhere.host}`);
    expect([elsewhere.asked, (await muster.status()).refused_hosts]).toEqual([[], [elsewhere.host]]);

    const { data } = muster.server.config;
    const cookies = () => readdirSync(data, { recursive: true }).find((path) => path.endsWith('/Cookies'));
    const path = `${data}/${cookies()}`;
    expect(await muster.use('terminal', { command: `ls ${path}` }, 'clerk')).toContain('No such file');
    expect(await muster.use('file_read', { path }, 'clerk')).toMatch(/^ERROR/);

    // Other hosts take another start, which the login outlasts.
    await muster.team('shop', [buyer(), colleague], { hosts: [web.host, elsewhere.host] });
    expect(await browse('open', { url: elsewhere.url })).toContain('hello');
    expect(await browse('open', { url: `${web.url}/account` })).toContain('Welcome, Pat');

    await muster.team('shop', [colleague]);
    await eventually(() => !cookies() && processesIn(data).length === 0);
  }, 240_000);
});

it('asks before the desktop is used if it asks before a command', async () => {
  const muster = await shop({ env: { MUSTER_MAX_SCREENS: '0' } });
  expect(await muster.use('computer_use', { action: 'screenshot' })).toMatch(/^ERROR/);
  await muster.team('shop', [{ ...buyer(), tools: ['computer', 'terminal'], approve: ['terminal'] }]);
  expect(await muster.use('browser', { action: 'read' })).toMatch(/^ERROR/);
  const text = JSON.stringify(['computer_use', { action: 'type', text: 'rm -r *\n' }]);
  await muster.call('message.post', { team: 'shop', text });
  const gate = await eventually(async () => (await muster.events('shop', 'approval.requested'))[0]);
  expect(gate.data.tool).toBe('computer_use');
});

it('answers a request that offers some other upgrade as a plain one', async () => {
  const { url, token } = await serve();
  const headers = { authorization: `Bearer ${token}`, connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c' };
  const asked = request(`${url}/v1/tokens`, { method: 'POST', headers }).end('{"name":"java","role":"viewer"}');
  expect(await json((await once(asked, 'response'))[0])).toMatchObject({ name: 'java' });
});
