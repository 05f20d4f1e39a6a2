import { VirtualClock } from '#lib/runtime';
import { teamStream } from '#lib/service';
import { cli } from './harness/cli.js';
import { lab, operatorFile, site } from './harness/connectors.js';
import { endpoint, PROVIDERS, refusal } from './harness/endpoint.js';
import { startNats } from './harness/nats.js';
import { HOUR, oauthServer } from './harness/oauth.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const tokenOf = ({ headers }) => headers.authorization?.replace('Bearer ', '');

/** A provider `gateway` that takes the tokens of a real OAuth server, and the settings for a server that uses it. */
async function gateway(kind = 'compatible') {
  const oauth = await oauthServer();
  const model = await endpoint(async (request) =>
    (await oauth.accepts(tokenOf(request))) ? PROVIDERS[kind].says('Hello.') : refusal(401, { message: 'No.' }),
  );
  const settings = { clock: new VirtualClock(), env: operatorFile({ oauth: [oauth.client('gateway', [model.url])] }) };
  const add = (muster) => muster.call('provider.add', { name: 'gateway', kind, url: `${model.url}/v1` });
  async function logIn(muster, target = { provider: 'gateway' }) {
    const { login, url } = await muster.call('login.start', target);
    expect(await muster.call('login.finish', { login })).toEqual({ status: 'pending' });
    await oauth.agree(url);
    expect(await muster.call('login.finish', { login })).toEqual({ status: 'done' });
  }
  return { oauth, model, settings, clock: settings.clock, add, logIn };
}

async function soloWithLogin(kind) {
  const world = await gateway(kind);
  const muster = await serve(world.settings);
  await world.add(muster);
  await world.logIn(muster);
  await muster.team('solo', ['bot'], { model: 'gateway/model', limits: { retries: 0 } });
  const lastWords = async () => (await muster.call('message.list', { team: 'solo' })).items.at(-1).text;
  return { ...world, muster, ask: () => muster.run('solo', 'Hi').then(lastWords) };
}

describeWith(['postgres', 'nats-server'], 'a login that ten bots on two nodes share', () => {
  it('is refreshed once when they all need it at once, and nobody is logged out', async () => {
    const [postgres, nats, world] = await Promise.all([startPostgres(), startNats(), gateway()]);
    const { oauth, model, clock, settings } = world;
    const cluster = {
      MUSTER_DATABASE_URL: postgres.url,
      MUSTER_NATS_URL: nats.url,
      MUSTER_SECRET: 'for-this-test-only',
    };
    const start = () => serve({ clock, env: { ...settings.env, ...cluster } });
    const nodes = [await start(), await start()];
    const parts = nodes.map(({ server }) => server.muster.parts);
    await eventually(() => parts.every(({ runtime }) => runtime.shardsHeld === 32));
    await world.add(nodes[0]);
    await world.logIn(nodes[0]);
    await eventually(async () => (await nodes[1].call('auth.list', {})).items.length);
    const names = Array.from({ length: 60 }, (_, n) => `desk${n}`);
    const teams = parts.flatMap(({ cluster }) =>
      names.filter((name) => cluster.ownership.holds(teamStream('main', name).shard)).slice(0, 5),
    );
    for (const team of teams) await nodes[0].team(team, ['bot'], { model: 'gateway/model' });

    for (const round of [1, 2, 3]) {
      const release = latch();
      oauth.beforeToken = () => release.opened;
      await oauth.revoke(oauth.accessTokens.at(-1));
      clock.advance(HOUR);
      const chains = Promise.all(teams.map((team) => nodes[0].run(team, 'Hi')));
      await eventually(async () => {
        const started = await Promise.all(teams.map((team) => nodes[0].events(team, 'call.started')));
        return started.every(({ length }) => length === round) && parts.every(({ logins }) => logins.renewals.size);
      });
      release.open();
      expect((await chains).map(({ result }) => result)).toEqual(Array(10).fill('Hello.'));
      expect(oauth.grants).toEqual(['device_code', ...Array(round).fill('refresh_token')]);
      expect(model.requests.splice(0).map(tokenOf)).toEqual(Array(10).fill(oauth.accessTokens[round]));
    }
    expect(new Set(oauth.tokens).size).toBe(8);
  });
});

it.each(['anthropic', 'openai', 'google'])(
  'gives %s a token as a bearer token, and in no other header',
  async (kind) => {
    const { ask, model, oauth } = await soloWithLogin(kind);
    expect(await ask()).toBe('Hello.');
    const carriers = Object.entries(model.requests[0].headers).filter(([, value]) => value.includes(oauth.tokens[0]));
    expect(carriers.map(([name]) => name)).toEqual(['authorization']);
  },
);

it('uses a new token only once it is stored, and a shutdown waits for that', async () => {
  const { muster, oauth, model, clock } = await soloWithLogin();
  const { credentials } = muster.server.muster.parts;
  const [reached, release] = [latch(), latch()];
  const replace = credentials.replace.bind(credentials);
  credentials.replace = (...args) => (reached.open(), release.opened.then(() => replace(...args)));
  clock.advance(HOUR);
  const { chain } = await muster.call('message.post', { team: 'solo', text: 'Hi' });
  await reached.opened;
  const restarting = muster.restart();
  await eventually(() => muster.server.muster.drained);
  expect(model.requests).toEqual([]);
  release.open();
  expect(await (await restarting).call('chain.get', { team: 'solo', chain, wait: 30 })).toMatchObject({
    result: 'Hello.',
  });
  expect(oauth.grants).toEqual(['device_code', 'refresh_token']);
});

it('outlasts a revoked token and an OAuth server that is down, and says when to log in again', async () => {
  const { muster, ask, oauth, clock, logIn } = await soloWithLogin();
  await oauth.revoke(oauth.accessTokens[0]);
  expect(await ask()).toBe('Hello.');

  clock.advance(HOUR);
  oauth.beforeToken = (response) => response.writeHead(503).end();
  expect(await ask()).toContain('The OAuth server of gateway gave no usable answer');
  oauth.beforeToken = () => undefined;
  expect(await ask()).toBe('Hello.');

  await oauth.logOut(oauth.accessTokens.at(-1));
  clock.advance(HOUR);
  for (const said of [await ask(), await ask()])
    expect(said).toContain('Log in again with: muster auth add gateway --oauth');
  expect(oauth.grants).toEqual(['device_code', 'refresh_token', 'refresh_token', 'invalid_grant']);
  await logIn(muster);
  expect(await ask()).toBe('Hello.');
  const logged = JSON.stringify(await muster.events('solo'));
  expect(oauth.tokens.filter((token) => logged.includes(token))).toEqual([]);
});

it("refreshes a login for its provider's web search too", async () => {
  const { oauth, settings, clock, add, logIn } = await gateway('anthropic');
  const muster = await serve(settings);
  await add(muster);
  await logIn(muster);
  const { search } = await muster.server.muster.parts.resolveModel({ account: 'main', name: 'gateway/model' });
  await oauth.revoke(oauth.accessTokens[0]);
  clock.advance(HOUR);
  expect((await search('lfp', 'stream', new AbortController().signal)).report).toContain('Hello.');
});

it("gives a login to a tool, and keeps it to the operator's URLs and to the account that started it", async () => {
  const [oauth, api] = await Promise.all([oauthServer(), site((request, response) => response.end(tokenOf(request)))]);
  const clock = new VirtualClock();
  const muster = await lab({ clock, env: operatorFile({ oauth: [oauth.client('wiki', [api.url])] }) });
  const { login, url } = await muster.call('login.start', { credential: 'wiki' });
  await oauth.agree(url);
  const guest = driverFor({ url: muster.url, token: (await muster.call('account.create', { name: 'guest' })).token });
  await expect(guest.call('login.finish', { login })).rejects.toThrow('was not started in this account');
  await muster.call('login.finish', { login });

  const http = [{ name: 'read', description: 'Reads.', url: api.url, credential: 'wiki', read_only: true }];
  await muster.equip(['read'], { http });
  clock.advance(HOUR);
  expect(await muster.use('read')).toBe('[secret]');
  expect(api.requests.map(tokenOf)).toEqual([oauth.accessTokens[1]]);
  await expect(muster.call('login.start', { provider: 'openai', client: 'wiki' })).rejects.toThrow('may go only to');
  await expect(muster.call('login.start', { credential: 'wkii' })).rejects.toThrow('Clients: wiki');
});

it('logs in from the command line: the account by device code, and one bot with a browser', async () => {
  const { oauth, model, settings, add } = await gateway();
  const muster = await serve(settings);
  await add(muster);
  await muster.team('desk', ['ann', 'bob'], { model: 'gateway/model' });
  const { start, json } = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  for (const args of [['--oauth'], ['--browser', '--agent', 'desk/bob']]) {
    const command = start(['auth', 'add', 'gateway', ...args]);
    const left = await oauth.agree((await command.printing(/Open (\S+)/))[1]);
    if (left.includes('/callback')) {
      expect((await fetch(left.replace('state=', 'state=x'))).status).toBe(404);
      expect(await (await fetch(left)).text()).toBe('You can go back to the terminal.');
    }
    expect(await command.ended).toMatchObject({ code: 0, stdout: 'Logged in.\n' });
  }
  expect(oauth.grants).toEqual(['device_code', 'authorization_code']);
  expect((await json('auth', 'list')).items).toEqual([
    { provider: 'gateway', client: 'gateway' },
    { provider: 'gateway', client: 'gateway', team: 'desk', agent: 'bob' },
  ]);
  for (const to of ['ann', 'bob']) await muster.run('desk', `@${to} hi`);
  expect(model.requests.map(tokenOf)).toEqual(oauth.accessTokens);
});
