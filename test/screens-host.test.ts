import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { teamStream } from '#lib/service';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, program } from './harness/programs.js';
import { buyer, DESKTOP, isAlive, processesIn, SCREEN, shop, store, viewer } from './harness/screens.js';
import { driverFor } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const ON_HOST = { placement: 'gateway' };

/** The TCP ports on which these processes listen. */
function portsOf(processes) {
  const listening = ['tcp', 'tcp6']
    .filter((table) => existsSync(`/proc/net/${table}`))
    .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A');
  const attempt = (look) => {
    try {
      return look();
    } catch {
      return [];
    }
  };
  const open = processes.flatMap(({ pid }) =>
    attempt(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`))),
  );
  return listening
    .filter((fields) => open.includes(`socket:[${fields[9]}]`))
    .map(([, local]) => parseInt(local.split(':')[1], 16));
}

/** A folder for a PATH that has only these programs. */
function pathWith(...names) {
  const folder = join(scratchFolder(), 'bin');
  mkdirSync(folder);
  for (const name of names) symlinkSync(program(name), join(folder, name));
  return folder;
}

describeWith(DESKTOP, 'a screen that cannot start', () => {
  it.each([
    ['too little memory', { screen: { min_free_memory_mb: 1e9 } }, /Only \d+ MB of memory are free.*1000000000/],
    [
      'missing packages',
      { screen: { ...ON_HOST, auto_start: true }, env: { PATH: '/nowhere', MUSTER_TRUST_HOST_SCREENS: 'true' } },
      /server lacks these programs: Xvnc.*muster screen install.*tigervnc-standalone-server/,
    ],
    ['a broken sandbox', { env: { PATH: '/nowhere' } }, /cannot hold a screen.*bwrap was not found/],
    ['no sandbox', { screen: { placement: 'terminal' }, env: { MUSTER_SANDBOX: 'host' } }, /cannot hold a screen/],
    ['a full node', { env: { MUSTER_MAX_SCREENS: '0' } }, /MUSTER_MAX_SCREENS/],
  ])('says so for %s, and starts nothing', async (_, settings, reason) => {
    const { use, call, status, server } = await shop(settings);
    expect(await use('computer_use', { action: 'screenshot' })).toMatch(reason);
    await expect(call('screen.take_over', SCREEN)).rejects.toThrow(reason);
    expect(await status()).toEqual(expect.not.objectContaining({ held_by: expect.anything() }));
    expect([(await status()).state, processesIn(server.config.data)]).toEqual(['off', []]);
  });

  it.each([
    ['asks for it', ON_HOST, {}],
    ['has no sandbox', {}, { MUSTER_SANDBOX: 'host' }],
  ])('keeps another account off the host when it %s', async (_, screen, env) => {
    const web = await store();
    const { call, url, server } = await shop({ env });
    const other = driverFor({ url, ...(await call('account.create', { name: 'other' })) });
    const { warnings } = await other.team('shop', [buyer({ ...screen, auto_start: true })]);
    const { result } = await other.run(
      'shop',
      JSON.stringify(['browser', { action: 'open', url: web.url, headless: true }]),
    );
    for (const told of [warnings.join(), result]) expect(told).toContain("Only the operator's own account");
    await expect(other.call('screen.start', SCREEN)).rejects.toThrow("operator's own account");
    expect([web.asked, processesIn(server.config.data)]).toEqual([[], []]);
  });

  it('is installed only when asked, and only by root on the same machine', async () => {
    const PATH = pathWith('xdotool');
    const log = join(PATH, 'asked');
    writeFileSync(join(PATH, 'apt-get'), `#!/bin/sh\necho "$@" >>${log}\n`, { mode: 0o755 });
    const remote = await cli({ PATH, MUSTER_URL: 'http://127.0.0.1:1' }).run('screen', 'install');
    expect(remote).toMatchObject({ code: 1, stderr: expect.stringMatching(/sudo .*apt-get install .*xfwm4/) });
    expect(existsSync(log)).toBe(false);
    const { code, stdout, stderr } = await cli({ PATH }).run('screen', 'install');
    expect(stdout + stderr).toMatch(/Missing: Xvnc[^]*apt-get install/);
    const isRoot = process.getuid() === 0;
    expect([code, readFileSync(log, 'utf8').includes('install -y')]).toEqual(isRoot ? [0, true] : [1, false]);
  });
});

it.each([
  ['it is placed there', ON_HOST, {}],
  ['there is no sandbox', {}, { MUSTER_SANDBOX: 'host' }],
])('asks before a desktop on the host is used, when %s', async (_, screen, env) => {
  const { call, server } = await shop({ screen: { ...screen, auto_start: true }, env });
  await call('message.post', { team: 'shop', text: JSON.stringify(['computer_use', { action: 'key', text: 'a' }]) });
  expect(await eventually(async () => (await call('approval.list', {})).items[0])).toMatchObject({
    tool: 'computer_use',
  });
  expect(processesIn(server.config.data)).toEqual([]);
});

it('tells whoever runs a team that a bot waits at its screen', async () => {
  const { url, token } = await shop();
  const message = JSON.stringify(['screen_ask_help', { request: 'Pay.' }]);
  const { stdout, stderr } = await cli({ MUSTER_URL: url, MUSTER_TOKEN: token }).run('chat', 'post', 'shop', message);
  expect(stdout + stderr).toMatch(/buyer needs you at its screen: Pay\..*muster screen take-over shop\/buyer/);
});

describeWith(DESKTOP, 'a screen on the host', () => {
  it('is off until started, opens no port, and stops when idle but not while held', async () => {
    const web = await store();
    const { use, call, status, team, server, url } = await shop({ screen: ON_HOST });
    expect(await use('computer_use', { action: 'screenshot' })).toMatch(/^ERROR Your screen is off/);
    await use('browser', { action: 'open', url: `${web.url}/enter` });
    await use('browser', { action: 'open', url: `${web.url}/account` });
    expect(await status()).toMatchObject({ state: 'headless', place: 'host' });

    await call('screen.take_over', SCREEN);
    await eventually(() => web.asked.filter((path) => path === '/account').length === 2);
    const running = processesIn(server.config.data);
    expect(running.map(({ name }) => name)).toEqual(expect.arrayContaining(['Xvnc', 'xfce4-panel', 'chromium']));
    expect(portsOf([{ pid: process.pid }])).toContain(Number(new URL(url).port));
    expect(portsOf(running)).toEqual([]);
    expect(running.some(({ command }) => command.includes('--no-sandbox'))).toBe(process.getuid() === 0);

    // A second screen is no less idle, so once that has stopped, only the hold has kept the first.
    const hasty = buyer({ ...ON_HOST, idle_stop_minutes: 0.005 });
    await team('shop', [hasty, { ...hasty, name: 'second' }]);
    const second = { ...SCREEN, agent: 'second' };
    await call('screen.start', second);
    await eventually(async () => (await call('screen.get', second)).state === 'off');
    expect((await status()).state).toBe('running');
    await call('screen.hand_back', SCREEN);
    await eventually(() => !running.some(isAlive) && processesIn(server.config.data).length === 0);
    expect(await use('browser', { action: 'open', url: `${web.url}/account` })).toContain('Welcome, Pat');
  }, 240_000);

  it('is started and used by the operator alone, also if a member held it in the sandbox', async () => {
    const { call, status, team, url } = await shop();
    const pat = driverFor({ url, ...(await call('token.create', { name: 'pat', role: 'member' })) });
    await pat.call('screen.take_over', SCREEN);
    await team('shop', [buyer(ON_HOST)]);
    const refused = async () => {
      for (const operation of ['screen.start', 'screen.take_over'])
        await expect(pat.call(operation, SCREEN)).rejects.toThrow('only the operator');
    };
    await refused();
    expect((await status()).state).toBe('off');
    await call('screen.start', SCREEN);
    await refused();
    await expect(pat.call('screen.type', { ...SCREEN, text: 'id' })).rejects.toThrow('Take over');
    expect(await pat.call('screen.get', SCREEN)).toMatchObject({ state: 'running', held_by: 'pat', yours: false });
    expect([(await pat.call('screen.get', SCREEN)).reserved, (await status()).reserved]).toEqual([true, false]);
  }, 240_000);

  it('leaves no process after a killed server, nor after its next start if its keeper died with it', async () => {
    const muster = cli();
    const agents = [buyer(ON_HOST), { ...buyer(ON_HOST), name: 'second' }, { ...buyer(), name: 'boxed' }];
    await muster.json(
      'team',
      'apply',
      muster.write('shop.json', { name: 'shop', model: 'scripted', script: [], agents }),
    );
    expect((await muster.run('screen', 'start', 'buyer')).stderr).toContain('muster serve');
    const server = await muster.serve();
    atEnd(() => processesIn(muster.data).forEach(({ pid }) => process.kill(pid, 'SIGKILL')));
    expect((await muster.run('screen', 'start', 'buyer')).stdout).toMatch(
      /state +running[^]*\/agents\/bot\/shop\/buyer\/screen/,
    );
    const first = processesIn(muster.data);
    await Promise.all(['second', 'boxed'].map((agent) => driverFor(server).call('screen.start', { ...SCREEN, agent })));
    const others = processesIn(muster.data).filter(({ pid }) => !first.some((one) => one.pid === pid));
    expect(others.filter(({ name }) => name === 'Xvnc')).toHaveLength(2);

    const keeper = first.find(({ command }) => command.includes('function keep('));
    process.kill(keeper.pid, 'SIGSTOP');
    await server.stop('SIGKILL');
    process.kill(keeper.pid, 'SIGKILL');
    await eventually(() => !others.some(isAlive));
    expect(first.some(isAlive)).toBe(true);
    await muster.serve();
    expect([first.filter(isAlive), processesIn(muster.data)]).toEqual([[], []]);
    expect(await muster.json('screen', 'status', 'buyer')).toMatchObject({ state: 'off' });
  }, 240_000);
});

describeWith([...DESKTOP, 'postgres', 'nats-server'], 'a screen in a cluster', () => {
  it('is shown by a node that does not run it, and stays held when its own node leaves', async () => {
    const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(() => '')]);
    const workspaces = scratchFolder();
    const env = {
      PATH: process.env.PATH,
      MUSTER_DATABASE_URL: postgres.url,
      MUSTER_NATS_URL: nats.url,
      MUSTER_WORKSPACES: workspaces,
    };
    const nodes = await Promise.all(['n1', 'n2'].map((name) => startNode(outside, { ...env, MUSTER_NODE: name })));
    const held = await eventually(async () => {
      const rows = await postgres.query('SELECT n.name, s.id::int FROM shards s JOIN nodes n USING (run)');
      return rows.length === 64 && rows.filter(({ name }) => name === 'n1').length === 32 && rows;
    });
    const [owner, other] =
      held.find(({ id }) => id === teamStream('main', 'shop').shard).name === 'n1' ? nodes : nodes.reverse();
    await other.team('shop', [buyer()]);
    await other.call('screen.take_over', SCREEN);
    const watching = await viewer(other);
    expect(watching.size).toEqual([1024, 640]);
    expect(new Set(await watching.picture()).size).toBeGreaterThan(100);

    await owner.stop('SIGTERM');
    await watching.closed;
    expect(await other.call('screen.get', SCREEN)).toMatchObject({ state: 'off', yours: true });
    await eventually(() => processesIn(workspaces).length === 0);
  }, 240_000);
});
