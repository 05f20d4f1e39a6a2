import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStore } from '#lib/log';
import { modelsFor } from '../libs/service/src/models.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { storedText } from './harness/commits.js';
import { chat, endpoint, KEY, PROVIDERS, toolDelta } from './harness/endpoint.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const SCRIPT = [{ agent: 'bot', say: 'From the script.' }];

/** An endpoint whose models each answer with their own name. */
function named() {
  const data = [{ id: 'nomic-embed-text' }, { id: 'listed' }];
  return endpoint(({ body }) => (body ? chat(body.model) : { body: { data } }));
}

async function guestOf(muster) {
  const { token } = await muster.call('account.create', { name: 'guest' });
  return driverFor({ url: muster.url, token });
}

/** The answer of a lone agent with this model, or why its turn failed. */
async function answerOf(driver, model, rest) {
  await driver.team('solo', ['bot'], { model, ...rest });
  const { result } = await driver.run('solo', 'Hello');
  const { outcome, reason } = (await driver.events('solo', 'turn.ended')).at(-1).data;
  return outcome === 'failed' ? reason : result;
}

describe('choosing a model', () => {
  it('goes by the name, the account’s alias, MUSTER_MODEL and the first provider, before any script', async () => {
    const env = PROVIDERS.compatible.env((await named()).url);
    const first = await serve({ env });
    expect(await answerOf(first, undefined, { script: SCRIPT })).toBe('listed');

    const muster = await first.restart({ env: { ...env, MUSTER_MODEL: 'compatible/usual' } });
    expect(await answerOf(muster, 'strong')).toBe('usual');
    await muster.call('model.set', { alias: 'default', model: 'compatible/chosen' });
    await muster.call('model.set', { alias: 'strong', model: 'compatible/big' });
    expect(await answerOf(muster, undefined)).toBe('chosen');
    expect(await answerOf(muster, 'strong')).toBe('big');
    expect(await answerOf(muster, 'compatible/org/own')).toBe('org/own');

    await muster.call('model.set', { alias: 'default' });
    expect((await muster.call('model.list', {})).items).toEqual([
      { alias: 'default', model: 'compatible/usual', set: false },
      { alias: 'strong', model: 'compatible/big', set: true },
      { alias: 'standard', model: 'compatible/usual', set: false },
    ]);
  });

  it('says what to set, and never puts a script in the place of a real model', async () => {
    const muster = await serve();
    expect(await answerOf(muster, undefined)).toMatch(/ANTHROPIC_API_KEY.*MUSTER_COMPATIBLE_URL/);
    expect(await answerOf(muster, 'google/gemini', { script: SCRIPT })).toMatch('GEMINI_API_KEY');
    expect(await answerOf(muster, 'constructor/x', { script: SCRIPT })).toMatch('no provider "constructor"');
  });

  it.each([
    [{ MUSTER_MODEL: 'llama3' }, 'MUSTER_MODEL must be provider/name'],
    [{ MUSTER_COMPATIBLE_URL: 'localhost:11434' }, 'MUSTER_COMPATIBLE_URL'],
    [
      { OPENAI_API_KEY: KEY, MUSTER_OPENAI_CONTEXT_WINDOW: '32k' },
      'MUSTER_OPENAI_CONTEXT_WINDOW must be a whole number',
    ],
    [{ MUSTER_ALLOWED_ADDRESSES: 'my-network' }, 'MUSTER_ALLOWED_ADDRESSES'],
    [{ MUSTER_PRICES: 'no-such-prices.json' }, 'MUSTER_PRICES'],
  ])('does not start with %j', async (env, message) => {
    await expect(serve({ env })).rejects.toThrow(message);
  });
});

describe('an added provider', () => {
  it('works at once and after a restart, with its key sealed, until it is removed', async () => {
    const [provider, data] = [await named(), scratchFolder()];
    const first = await serve({ data });
    await first.call('provider.add', { name: 'local', url: provider.url, key: `${KEY}\n`, max_output: 500 });
    expect(await answerOf(first, 'local/a')).toBe('a');
    expect(provider.requests[0]).toMatchObject({
      headers: { authorization: `Bearer ${KEY}` },
      body: { max_tokens: 500 },
    });
    expect(await storedText(first)).not.toContain(KEY);

    const muster = await first.restart();
    expect(await answerOf(muster, 'local/b')).toBe('b');
    await muster.call('provider.remove', { name: 'local' });
    expect(await answerOf(muster, 'local/b')).toMatch('muster provider add local');
    await expect(muster.call('provider.remove', { name: 'local' })).rejects.toMatchObject({ code: 'not_found' });
  });

  it('asks for its key again when the secret has changed', async () => {
    const first = await serve();
    await first.call('provider.add', { name: 'local', url: (await named()).url, key: KEY });
    const muster = await first.restart({ env: { MUSTER_SECRET: 'another secret, long enough to be taken as one' } });

    expect(await answerOf(muster, undefined, { script: SCRIPT })).toMatch('another MUSTER_SECRET');
  });

  it('adjusts one of the environment, whose key never follows it to another URL', async () => {
    const [usual, other] = [await named(), await named()];
    const muster = await serve({ env: PROVIDERS.compatible.env(usual.url) });
    await muster.call('provider.add', { name: 'compatible', max_output: 100 });
    await answerOf(muster, 'compatible/a');
    await muster.call('provider.add', { name: 'compatible', url: other.url });
    await answerOf(muster, 'compatible/a');

    expect(usual.requests).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` }, body: { max_tokens: 100 } }]);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it('is refused with the reason if it cannot work', async () => {
    const [muster, { url }] = [await serve(), await named()];
    const refused = (settings, why) =>
      expect(muster.call('provider.add', { name: 'x', url, ...settings })).rejects.toThrow(why);

    await refused({ url: undefined }, 'needs a URL');
    await refused({ url: 'file:///models' }, 'needs a URL');
    await refused({ url: `${url}?key=${KEY}` }, 'Give the key apart');
    await refused({ key: 'two\nlines' }, 'line break');
    await refused({ context_window: 4096 }, 'context window');
    await refused({ name: 'anthropic', url: undefined }, 'needs a key');
    await refused({ name: 'scripted' }, 'built in');
    expect((await muster.call('provider.list', {})).items).toEqual([{ name: 'mock', source: 'code' }]);
  });
});

describe('another account', () => {
  it('uses neither the operator’s keys nor its providers, unless they are shared', async () => {
    const provider = await named();
    const env = { ...PROVIDERS.compatible.env(provider.url), MUSTER_MODEL: 'compatible/usual' };
    const muster = await serve({ env });
    await muster.call('provider.add', { name: 'private', url: provider.url });
    const guest = await guestOf(muster);

    expect(await answerOf(guest, undefined)).toMatch('No model is set up');
    expect(await answerOf(guest, 'compatible/a')).toMatch('not shared');
    expect(await answerOf(guest, 'private/a')).toMatch('no provider "private"');
    await expect(guest.call('provider.add', { name: 'compatible' })).rejects.toThrow('needs a URL');
    expect(provider.requests).toEqual([]);

    const sharing = await muster.restart({ env: { ...env, MUSTER_SHARED_PROVIDERS: 'compatible' } });
    expect(await answerOf(driverFor({ url: sharing.url, token: guest.token }), undefined)).toBe('usual');
  });

  it('reaches no private address, by number or by name, unless the operator allows it', async () => {
    const provider = await named();
    const allowing = await serve({ env: { MUSTER_ALLOWED_ADDRESSES: '127.0.0.1' } });
    const before = await guestOf(allowing);
    await before.call('provider.add', { name: 'number', url: provider.url });
    await before.call('provider.add', { name: 'name', url: `http://localhost:${provider.port}` });
    expect([await answerOf(before, 'number/a'), await answerOf(before, 'name/b')]).toEqual(['a', 'b']);

    const guest = driverFor({ url: (await allowing.restart({ env: {} })).url, token: before.token });
    for (const model of ['number/a', 'name/b', undefined])
      expect(await answerOf(guest, model)).toMatch('not a public address');
    await expect(guest.call('provider.add', { name: 'again', url: provider.url })).rejects.toThrow(
      'not a public address',
    );
    expect(provider.requests).toHaveLength(2);
  });
});

it('charges by the operator’s price table', async () => {
  const file = join(scratchFolder(), 'prices.json');
  writeFileSync(file, JSON.stringify({ 'compatible/*': { input: 1.1, output: 3 }, 'compatible/unknown': null }));
  const muster = await serve({ env: { ...PROVIDERS.compatible.env((await named()).url), MUSTER_PRICES: file } });
  await answerOf(muster, 'compatible/a');
  await answerOf(muster, 'compatible/unknown');

  expect((await muster.events('solo', 'model.answered')).map(({ data }) => data.cost)).toEqual([140, undefined]);
});

describe('model.check', () => {
  /** A model that repeats the codes in as many of the last characters of its prompt as it keeps. */
  async function checked({ keeps = Infinity, callsTools = true }, input) {
    const provider = await endpoint(({ body: { tools, messages } }) =>
      tools && callsTools && messages.length === 2
        ? chat(toolDelta(0, 'a', tools[0].function.name, '{"locker":7}'))
        : chat(`Hello ${messages.at(-1).content.slice(-keeps).match(/\d{6}/g)}`),
    );
    const muster = await serve({ env: { ...PROVIDERS.compatible.env(provider.url), MUSTER_MODEL: 'compatible/a' } });
    const { checks } = await muster.call('model.check', input ?? {});
    return Object.fromEntries(checks.map(({ name, ok }) => [name, ok]));
  }

  it('passes a sound model', async () => {
    expect(await checked({})).toEqual({ answer: true, tools: true, context_window: true });
  });

  it('finds a server that cuts the prompt without a word', async () => {
    expect(await checked({ keeps: 16_000 })).toEqual({ answer: true, tools: true, context_window: false });
  });

  it('finds a model that calls no tools', async () => {
    expect(await checked({ callsTools: false }, { window: false })).toEqual({ answer: true, tools: false });
  });

  it('reports a model that is not set up', async () => {
    expect(await checked({}, { model: 'openai/gpt' })).toEqual({ setup: false });
  });
});

describeWith(['postgres'], 'two nodes on one database', () => {
  it('see each other’s changes without a query for each call, and keep their cap on calls meanwhile', async () => {
    const store = await openStore({ url: (await startPostgres()).url });
    atEnd(() => store.close());
    let queries = 0;
    const counting = { sql: (...query) => (queries++, store.sql(...query)) };
    const [here, there] = [store, counting].map((given) => modelsFor({ env: {}, secret: 'one secret' }, given));
    const resolve = () => there.resolveModel({ account: 'main' });
    await here.models.addProvider('main', 'local', { kind: 'compatible', url: (await named()).url, key: KEY });
    await here.models.setAlias('main', 'default', 'local/a');

    await Promise.all(Array.from({ length: 100 }, resolve));
    expect(queries).toBe(3);
    const provider = (await there.models.choices('main')).providers.get('local');
    await here.models.setAlias('main', 'default', 'local/b');
    await eventually(async () => (await resolve()).id === 'local/b');
    expect((await there.models.choices('main')).providers.get('local')).toBe(provider);
    await here.models.removeProvider('main', 'local');
    await eventually(() => resolve().then(() => false, Boolean));
  });
});
