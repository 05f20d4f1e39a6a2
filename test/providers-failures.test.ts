import { pino } from 'pino';
import { chat, endpoint, inOrder, KEY, PROVIDERS, refusal } from './harness/endpoint.js';
import { loneAgent } from './harness/lone-agent.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

/** A stream up to and including its text, and nothing of its ending. */
function fragment(kind, then, ...more) {
  const { events } = PROVIDERS[kind].says('Half a th');
  const text = events.findLastIndex((event) => JSON.stringify(event).includes('Half') && !event.item);
  return { events: [...events.slice(0, text + 1), ...more], then };
}

describe.each(Object.keys(PROVIDERS))('%s', (kind) => {
  const fine = PROVIDERS[kind].says('Whole.');

  it('is retried after a stream that breaks or just ends, and no fragment is posted', async () => {
    const bot = await loneAgent(kind, inOrder(fragment(kind, 'break'), fragment(kind, 'end'), fine));
    await bot.ask();

    expect(await bot.posted()).toEqual(['Hello', 'Whole.']);
    expect(await bot.facts('call.failed')).toMatchObject([{ kind: 'retryable' }, { kind: 'retryable' }]);
    expect(await bot.facts('usage.assumed')).toHaveLength(2);
  });

  it('is left alone for as long as its Retry-After says, at no charge', async () => {
    const bot = await loneAgent(kind, inOrder(refusal(429, { message: 'Slow down' }, { 'retry-after': '90' }), fine));
    const start = bot.clock.now();

    expect(await bot.ask()).toMatchObject({ result: 'Whole.' });
    expect(await bot.facts('turn.held')).toMatchObject([{ reason: 'retry', until: start + 90_000 }]);
    expect(await bot.facts('usage.assumed')).toEqual([]);
  });

  it('is not retried with a bad key, and the error names the variable', async () => {
    const bot = await loneAgent(kind, () => refusal(401, { message: `Incorrect API key: ${KEY.slice(0, 12)}***` }));
    await bot.ask();

    const variable = Object.keys(PROVIDERS[kind].env(''))[0];
    expect(await bot.facts('turn.ended')).toMatchObject([
      { outcome: 'failed', reason: `${kind}/model did not accept the key. Check ${variable}.` },
    ]);
    expect(bot.provider.requests).toHaveLength(1);
  });
});

it('gives up at once when the quota is spent', async () => {
  const bot = await loneAgent('openai', () =>
    refusal(429, { message: 'You exceeded your quota', code: 'insufficient_quota' }),
  );
  await bot.ask();

  expect(await bot.facts('call.failed')).toMatchObject([
    { kind: 'fatal', message: expect.stringContaining('no quota') },
  ]);
  expect(bot.provider.requests).toHaveLength(1);
});

it('retries after an error event, whether it comes first or in the middle', async () => {
  const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
  const reply = inOrder(
    { events: [overloaded] },
    fragment('anthropic', 'stall', overloaded),
    PROVIDERS.anthropic.says('Whole.'),
  );
  const bot = await loneAgent('anthropic', reply);

  expect(await bot.ask()).toMatchObject({ result: 'Whole.' });
  expect(await bot.facts('usage.assumed')).toHaveLength(1);
  await eventually(() => bot.provider.requests[1].closed);
});

it('hangs up on a stream that stalls, and on a server that never answers', async () => {
  const reply = inOrder(fragment('compatible', 'stall'), new Promise(() => {}), chat('Whole.'));
  const bot = await loneAgent('compatible', reply, { env: { MUSTER_MODEL_STALL_SECONDS: '1' } });
  await bot.ask();

  expect(await bot.posted()).toEqual(['Hello', 'Whole.']);
  const stalled = { kind: 'retryable', message: expect.stringContaining('stalled') };
  expect((await bot.facts('call.failed')).slice(0, 2)).toMatchObject([stalled, stalled]);
  await eventually(() => bot.provider.requests.every(({ closed }) => closed));
});

it('hangs up when the team is stopped', async () => {
  const bot = await loneAgent('compatible', () => fragment('compatible', 'stall'));
  await bot.call('message.post', { team: 'solo', text: 'Hello' });
  await eventually(() => bot.provider.requests.length === 1);
  await bot.call('team.stop', { team: 'solo' });

  await eventually(() => bot.provider.requests[0].closed);
  expect(await bot.posted()).not.toContain('Half a th');
});

it('refuses an answer without end', async () => {
  const bot = await loneAgent('compatible', () => ({ ...chat(Array(20).fill('x'.repeat(60_000))), then: 'stall' }));
  await bot.ask();

  expect(await bot.facts('call.failed')).toMatchObject([
    { kind: 'fatal', message: expect.stringContaining('far longer') },
  ]);
  expect(await bot.facts('model.answered')).toEqual([]);
});

it('says where it found nothing listening', async () => {
  const bot = await loneAgent('compatible', () => chat('Never.'), { limits: { retries: 0 } });
  bot.provider.close();
  await bot.ask();

  const [{ kind, message, tokens }] = await bot.facts('call.failed');
  expect({ kind, tokens }).toEqual({ kind: 'retryable', tokens: undefined });
  expect(message).toMatch(`gave no answer at ${bot.provider.url}/v1: connect ECONNREFUSED`);
});

it('follows no redirect', async () => {
  const elsewhere = await endpoint(() => PROVIDERS.anthropic.says('Got your key.'));
  const bot = await loneAgent('anthropic', () => ({ status: 307, headers: { location: elsewhere.url } }));
  await bot.ask();

  expect(await bot.facts('call.failed')).toMatchObject([
    { kind: 'fatal', message: expect.stringContaining('redirect') },
  ]);
  expect(elsewhere.requests).toEqual([]);
});

it('keeps a key that the provider echoes out of events, answers and the server’s log', async () => {
  const lines = [];
  const provider = await endpoint(({ headers }) =>
    refusal(400, { message: `Bad request with ${headers.authorization}` }),
  );
  const muster = await serve({ logger: pino({ level: 'trace' }, { write: (line) => lines.push(line) }) });
  const added = await muster.call('provider.add', { name: 'echo', url: provider.url, key: KEY });
  await muster.team('solo', ['bot'], { model: 'echo/model' });
  const chain = await muster.run('solo', 'Hello');
  const check = await muster.call('model.check', { model: 'echo/model' });

  const seen = JSON.stringify([
    added,
    chain,
    check,
    lines,
    await muster.events('solo'),
    await muster.call('provider.list', {}),
  ]);
  expect(seen).toContain('Bad request with Bearer [key]');
  expect(seen).not.toContain(KEY);
});
