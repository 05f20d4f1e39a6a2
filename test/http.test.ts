import { OPERATION_NAMES, operations } from '#lib/api';
import { VirtualClock } from '#lib/runtime';
import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const HOUR = 60 * 60 * 1000;
const DESK = '/v1/teams/desk';

function withJson(muster) {
  const send = async (...args) => {
    const response = await muster.http(...args);
    return { status: response.status, headers: response.headers, body: JSON.parse(await response.text()) };
  };
  const json = async (...args) => {
    const { status, body } = await send(...args);
    expect({ status, body }).toMatchObject({ status: 200 });
    return body;
  };
  return { ...muster, send, json, restart: async () => withJson(await muster.restart()) };
}

async function desk(settings = {}, agents = ['bot']) {
  const muster = withJson(await serve({ behave: ({ wake }) => `You said ${wake.text}`, ...settings }));
  await muster.team('desk', agents);
  return muster;
}

describe('a team', () => {
  it('is applied, spoken to and read', async () => {
    const behave = ({ step }) => (step === 0 ? [call('task_create', { subject: 'Look into it' })] : 'Noted.');
    const { json } = withJson(await serve({ behave }));
    const file = {
      name: 'desk',
      model: 'mock/m',
      agents: [{ name: 'a' }, { name: 'b' }],
      edges: [{ from: 'a', to: 'b' }],
    };
    expect((await json('PUT', DESK, file)).changes).toEqual(['created the team', 'added a', 'added b']);
    expect((await json('PUT', DESK, file)).changes).toEqual([]);
    expect(await json('GET', '/v1/teams/DESK')).toMatchObject({
      members: [
        { name: 'a', status: 'idle' },
        { name: 'b', status: 'idle' },
      ],
      edges: file.edges,
      limits: { mentions: 3 },
      needs_you: false,
    });

    const { id, chain, mentions } = await json('POST', `${DESK}/messages`, { text: '@b hello', thread: 'side' });
    expect(mentions).toEqual([{ to: 'b', outcome: 'woken' }]);
    expect(await json('GET', `${DESK}/chains/${chain}?wait=30`)).toMatchObject({
      status: 'settled',
      result: 'Noted.',
      usage: { turns: 1, model_calls: 2 },
    });
    expect(await json('GET', `${DESK}/messages?thread=side`)).toMatchObject({
      items: [
        { id, chain, author: 'user', text: '@b hello' },
        { chain, author: 'b', text: 'Noted.' },
      ],
      next: null,
    });
    expect((await json('GET', `${DESK}/messages`)).items).toEqual([]);
    expect((await json('GET', `${DESK}/tasks`)).items).toMatchObject([
      { id: 1, subject: 'Look into it', status: 'pending', owner: null },
    ]);
    expect((await json('GET', `${DESK}/events?after=${id - 1}&limit=1`)).items).toMatchObject([
      {
        seq: id,
        type: 'message.posted',
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        cause: expect.any(Number),
        data: { author: 'user' },
      },
    ]);
  });

  it('named default is there from the start', async () => {
    const { json, send } = withJson(await serve());
    expect((await json('GET', '/v1/teams')).items).toMatchObject([{ name: 'default' }]);
    expect(await json('GET', '/v1/teams/default')).toMatchObject({
      name: 'default',
      members: [{ name: 'default' }, { name: 'father' }],
    });
    expect((await send('DELETE', '/v1/teams/default')).status).toBe(400);
    expect((await json('GET', '/v1/teams')).items).toHaveLength(1);
  });

  it('gives a chain as running when the wait is over first', async () => {
    const answer = latch();
    const { json } = await desk({ behave: () => answer.opened });
    const { chain } = await json('POST', `${DESK}/messages`, { text: 'hi' });
    expect(await json('GET', `${DESK}/chains/${chain}?wait=1`)).toMatchObject({ status: 'running', result: null });
    answer.open('Done.');
    expect(await json('GET', `${DESK}/chains/${chain}?wait=30`)).toMatchObject({ status: 'settled' });
  });
});

it('pages every list with nothing left out or repeated', async () => {
  const { json, team, run, send } = await desk();
  for (const name of ['one', 'two', 'three']) {
    await team(name, ['bot']);
    await run('desk', name);
    await json('PUT', `${DESK}/state/${name}`, { value: 1 });
    await json('PUT', `${DESK}/state/one`, { value: 2 });
    await json('POST', `${DESK}/tasks`, { subject: name });
    await json('POST', '/v1/tokens', { name, role: 'viewer' });
    await json('POST', '/v1/accounts', { name });
  }
  const ofDesk = ['messages', 'state', 'state/one/versions', 'tasks', 'events'].map((list) => `${DESK}/${list}`);
  for (const path of ['/v1/teams', '/v1/tokens', '/v1/accounts', ...ofDesk]) {
    const pages = [await json('GET', `${path}?limit=2`)];
    while (pages.at(-1).next !== null) pages.push(await json('GET', `${path}?limit=2&after=${pages.at(-1).next}`));
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flatMap(({ items }) => items)).toEqual((await json('GET', path)).items);
    expect((await send('GET', `${path}?after=nonsense`)).status).toBe(400);
  }
  expect((await json('GET', `${DESK}/messages?latest=true&limit=2`)).items.map(({ text }) => text)).toEqual([
    'three',
    'You said three',
  ]);
});

it('answers a bad request with a problem document, and changes nothing', async () => {
  const { send, events } = await desk();
  const before = await events('desk');
  const messages = `${DESK}/messages`;
  const cases = [
    [400, 'invalid', 'not JSON', 'POST', messages, '{"text":'],
    [400, 'invalid', 'UTF-8', 'POST', messages, Buffer.from([0x22, 0xff, 0x22])],
    [400, 'invalid', 'must be an object', 'POST', messages, '[]'],
    [400, 'invalid', 'must be an object', 'POST', messages, 'null'],
    [400, 'invalid', 'text is required', 'POST', messages],
    [400, 'invalid', 'text must', 'POST', messages, { text: 7 }],
    [400, 'invalid', 'Did you mean "thread"', 'POST', messages, { text: 'hi', thraed: 'x' }],
    [400, 'invalid', '__proto__', 'POST', messages, '{"text": "hi", "__proto__": {}}'],
    [400, 'invalid', 'idempotency key', 'POST', messages, { text: 'hi' }, { 'idempotency-key': 'k'.repeat(256) }],
    [400, 'invalid', 'out of range', 'PUT', `${DESK}/state/k`, '{"value": 1e999}'],
    [400, 'invalid', '64 levels', 'PUT', `${DESK}/state/k`, `{"value": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
    [400, 'invalid', 'If-Match', 'PUT', `${DESK}/state/k`, { value: 1 }, { 'if-match': 'soon' }],
    [400, 'invalid', 'limit', 'GET', `${messages}?limit=0`],
    [400, 'invalid', 'limit', 'GET', `${messages}?limit=1&limit=2`],
    [400, 'invalid', 'chain', 'GET', `${DESK}/chains/first`],
    [400, 'invalid', 'url', 'GET', '/v1/teams/%ff'],
    [400, 'invalid', 'not "desk"', 'PUT', DESK, { name: 'other' }],
    [400, 'invalid', 'nobody', 'PUT', DESK, { name: 'desk', agents: [{ name: 'new' }], entry: 'nobody' }],
    [
      400,
      'invalid',
      'after',
      'GET',
      `${DESK}/events`,
      undefined,
      { accept: 'text/event-stream', 'last-event-id': 'x' },
    ],
    [401, 'unauthenticated', 'Bearer', 'POST', messages, { text: 'hi' }, { authorization: 'Basic abc' }],
    [404, 'not_found', 'No team "nowhere"', 'POST', '/v1/teams/nowhere/messages', { text: 'hi' }],
    [404, 'not_found', 'No team', 'GET', '/v1/teams/nowhere/events', undefined, { accept: 'text/event-stream' }],
    [404, 'not_found', 'No team', 'GET', '/v1/teams/nul%00'],
    [404, 'not_found', 'Members: bot', 'POST', messages, { text: 'hi', to: 'bto' }],
    [404, 'not_found', 'No chain', 'GET', `${DESK}/chains/999`],
    [404, 'not_found', 'No state key', 'DELETE', `${DESK}/state/k`],
    [404, 'not_found', 'No approval', 'POST', `${DESK}/approvals/999`, { decision: 'allow' }],
    [404, 'not_found', '/docs', 'GET', '/v1/nothing'],
  ];
  for (const [status, code, words, ...request] of cases) {
    const { headers, ...answer } = await send(...request);
    const body = {
      type: `urn:muster:problem:${code}`,
      title: expect.any(String),
      status,
      code,
      detail: expect.stringContaining(words),
    };
    expect(answer).toMatchObject({ status, body });
    expect(headers.get('content-type')).toMatch(/^application\/problem\+json/);
    expect(headers.get('www-authenticate')).toBe(status === 401 ? 'Bearer' : null);
  }
  expect(await events('desk')).toEqual(before);
  expect((await send('GET', '/v1/teams')).body.items.map(({ name }) => name)).toEqual(['default', 'desk']);
});

it('writes state only at the version that If-Match names', async () => {
  const { send } = await desk();
  const key = `${DESK}/state/plan`;
  const put = (value, headers) => send('PUT', key, { value }, headers);

  expect((await put('first', { 'if-none-match': '*' })).headers.get('etag')).toBe('"1"');
  expect((await put('again', { 'if-none-match': '*' })).status).toBe(412);
  const etag = (await send('GET', key)).headers.get('etag');
  const racers = await Promise.all(['a', 'b', 'c'].map((value) => put(value, { 'if-match': etag })));
  const [won, ...lost] = racers.sort((a, b) => a.status - b.status);
  expect(won.body).toMatchObject({ version: 2 });
  for (const { body } of lost)
    expect(body).toMatchObject({ status: 412, code: 'version_mismatch', version: 2, value: won.body.value });

  expect((await send('DELETE', key, undefined, { 'if-match': etag })).status).toBe(412);
  expect((await send('DELETE', key, undefined, { 'if-match': '"2"' })).status).toBe(200);
  expect((await send('GET', key)).status).toBe(404);
  expect((await put(null)).body).toMatchObject({ value: null, version: 3 });
});

describe.each([
  ['in a team', `${DESK}/messages`, (text) => ({ text })],
  ['in the account', '/v1/tokens', (name) => ({ name, role: 'viewer' })],
])('the idempotency key of a change %s', (_, path, body) => {
  const keyed = { 'idempotency-key': 'the key' };

  it('gives the first answer again, across a restart, for 24 hours', async () => {
    const clock = new VirtualClock();
    const before = await desk({ clock, behave: () => '' });
    const first = await before.json('POST', path, body('one'), keyed);
    expect((await before.send('POST', path, body('two'), keyed)).body).toMatchObject({
      status: 409,
      code: 'key_reused',
    });

    const after = await before.restart();
    clock.advance(24 * HOUR - 1);
    expect(await after.json('POST', path, body('one'), keyed)).toEqual(first);
    clock.advance(1);
    const fresh = await after.json('POST', path, body('two'), keyed);
    expect(fresh.id).not.toBe(first.id);
    expect(await after.json('POST', path, body('two'), keyed)).toEqual(fresh);
  });

  it('makes one change of many requests at once', async () => {
    const { json, send } = await desk({ behave: () => '' });
    const { items } = await json('GET', path);
    const ask = async () => {
      const answer = await send('POST', path, body('one'), keyed);
      return answer.status === 503 ? ask() : answer.body;
    };
    const answers = await Promise.all(Array.from({ length: 20 }, ask));
    expect(answers).toEqual(Array(20).fill(answers[0]));
    expect((await json('GET', path)).items).toHaveLength(items.length + 1);
  });

  it('is not used up by a refusal', async () => {
    const { json, send } = await desk();
    expect((await send('POST', path, { ...body('one'), to: 'nobody' }, keyed)).status).toBeGreaterThanOrEqual(400);
    expect(await json('POST', path, body('one'), keyed)).toHaveProperty('id');
  });
});

describe('an approval', () => {
  async function gated() {
    const behave = ({ step }) => (step === 0 ? [call('team_state_write', { key: 'k', value: 'asked' })] : 'Over.');
    const muster = await desk({ behave }, [{ name: 'bot', approve: ['team_state_write'] }]);
    const { chain } = await muster.json('POST', `${DESK}/messages`, { text: 'write' });
    const gate = await eventually(async () => (await muster.json('GET', '/v1/approvals')).items[0]);
    return { ...muster, gate, decide: `${DESK}/approvals/${gate.id}`, ending: `${DESK}/chains/${chain}?wait=30` };
  }

  it('runs the tool once when it is allowed twice', async () => {
    const { gate, decide, ending, send, json } = await gated();
    expect(gate).toMatchObject({
      team: 'desk',
      agent: 'bot',
      tool: 'team_state_write',
      arguments: { key: 'k', value: 'asked' },
    });
    const answers = await Promise.all([1, 2].map(() => send('POST', decide, { decision: 'allow' })));

    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect((await json('GET', '/v1/approvals')).items).toEqual([]);
    expect(await json('GET', ending)).toMatchObject({ status: 'settled' });
    expect(await json('GET', `${DESK}/state/k`)).toMatchObject({ value: 'asked', version: 1 });
  });

  it('stays open across a restart, and takes edited arguments', async () => {
    const { gate, decide, ending, restart } = await gated();
    const { json, send, requests } = await restart();
    expect((await json('GET', '/v1/approvals')).items).toEqual([gate]);
    expect(await json('GET', ending.replace('30', '0'))).toMatchObject({ status: 'waiting' });

    expect((await send('POST', decide, { decision: 'allow', arguments: { value: 1 } })).status).toBe(400);
    await json('POST', decide, { decision: 'allow', arguments: { key: 'k', value: 'edited' } });
    expect(await json('GET', ending)).toMatchObject({ result: 'Over.' });
    expect(await json('GET', `${DESK}/state/k`)).toMatchObject({ value: 'edited' });
    expect(requests.map(({ step }) => step)).toEqual([1]);
  });

  it('tells the agent why it was denied', async () => {
    const { decide, ending, json, send, requests } = await gated();
    await json('POST', decide, { decision: 'deny', reason: 'Not on a Friday.' });
    await json('GET', ending);
    expect(JSON.stringify(requests.at(-1).messages.at(-1))).toContain('Not on a Friday.');
    expect((await send('GET', `${DESK}/state/k`)).status).toBe(404);
  });
});

it('describes every operation, and shows that and its health without a token', async () => {
  const { url } = await serve();
  for (const path of ['/healthz', '/readyz', '/docs', '/docs/swagger-ui.js', '/team.schema.json']) {
    const response = await fetch(url + path);
    expect([path, response.status, (await response.text()).length > 0]).toEqual([path, 200, true]);
  }
  const text = await (await fetch(`${url}/openapi.json`)).text();
  const { paths, components } = JSON.parse(text);
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId }]) => `${operationId} ${method.toUpperCase()} ${path}`),
  );
  expect(described.sort()).toEqual(OPERATION_NAMES.map((name) => `${name} ${operations[name].http}`).sort());
  for (const [, name] of text.matchAll(/"#\/components\/schemas\/(\w+)"/g))
    expect(components.schemas).toHaveProperty(name);
});
