import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fieldsOf, inspect, isShape, OPERATION_NAMES, operations, ROLES } from '#lib/api';
import { call } from './harness/mock-model.js';
import { describeWith } from './harness/programs.js';
import { serve, driverFor } from './harness/server.js';
import { serveAll, STREAMS, TRANSPORTS } from './harness/transports.js';
import { eventually } from './harness/waiting.js';

const SECRET = 'the crown jewels';

/** Written out here, apart from the server's own table. */
const TOO_WEAK = {
  viewer: ['agent'],
  service: ['agent', 'viewer'],
  member: ['agent', 'viewer', 'service'],
  agent: ['viewer', 'service', 'member'],
  owner: ['agent', 'viewer', 'service', 'member'],
  operator: ['agent', 'viewer', 'service', 'member'],
};

const TEXTS = ['sample', 'mock/model', '1', '60s', '2027-01-01', '2027-01-01T00:00:00Z'];

/** The smallest valid input of a shape, which points at the things in `known` where it can. */
function sample(shape, known) {
  const input = {};
  for (const { name, type, list } of fieldsOf(shape).filter(({ name, optional }) => !optional || name === 'team')) {
    const guesses = isShape(type)
      ? [sample(type, known)]
      : [...(known[name] ?? []), ...(type.schema.enum ?? TEXTS), 1, type.schema.minimum, true, {}];
    const fits = (guess) =>
      guess !== undefined && !inspect(shape, { [name]: guess }).problems.some(({ path }) => path[0] === name);
    input[name] = guesses.map((guess) => (list ? [guess] : guess)).find(fits);
    if (input[name] === undefined) throw new Error(`Add a valid value for ${shape.name}.${name} to TEXTS.`);
  }
  return input;
}

/** A team with something of everything in it, and a gate that is open. */
async function furnished() {
  const muster = await serveAll({ behave: () => [call('team_state_write', { key: 'gated', value: SECRET })] });
  await muster.team('vault', [{ name: 'keeper', soul: SECRET, approve: ['team_state_write'] }], {
    description: SECRET,
  });
  await muster.call('state.put', { team: 'vault', key: 'k', value: SECRET });
  await muster.call('task.create', { team: 'vault', subject: SECRET });
  const { chain } = await muster.call('message.post', { team: 'vault', text: SECRET });
  const gate = await eventually(async () => (await muster.call('approval.list', {})).items[0]);
  const spare = await muster.call('token.create', { name: SECRET, role: 'viewer' });
  const known = {
    team: ['vault'],
    name: ['vault'],
    agent: ['keeper'],
    key: ['k'],
    chain: [chain],
    id: [gate.id, spare.id],
  };

  const tokens = {};
  for (const role of ROLES) {
    const member = role === 'agent' && { team: 'vault', agent: 'keeper' };
    tokens[role] = (await muster.call('token.create', { name: role, role, ...member })).token;
  }
  /** Every way to call every operation. */
  const ways = [
    ...TRANSPORTS.flatMap((transport) =>
      OPERATION_NAMES.map((name) => ({ name, way: transport, ask: (...args) => muster.via[transport](name, ...args) })),
    ),
    ...STREAMS.map((method) => ({
      name: method.operation,
      way: method.path,
      async ask(input, options) {
        const stream = muster.stream(method, input, options);
        return stream.accepted.finally(stream.cancel);
      },
    })),
  ].map((way) => ({ ...way, ...operations[way.name], input: sample(operations[way.name].input, known) }));
  const holdings = async () => [
    await muster.events('vault'),
    await muster.call('token.list', {}),
    await muster.call('team.list', {}),
  ];
  return { ...muster, tokens, ways, holdings };
}

describeWith(['nats-server'], 'every operation on every transport', () => {
  it('refuses no token, an unknown token and each weaker role', async () => {
    const { ways, tokens, holdings } = await furnished();
    const before = await holdings();
    for (const { name, way, role, input, ask } of ways) {
      const callers = [
        ['no token', undefined, 'unauthenticated'],
        ['an unknown token', 'mst_unknown', 'unauthenticated'],
        ...TOO_WEAK[role].map((weaker) => [weaker, tokens[weaker], 'forbidden']),
      ];
      const codes = await Promise.all(
        callers.map(async ([who, token]) => [who, (await ask(input, { token })).error?.code]),
      );
      expect({ name, way, codes }).toEqual({ name, way, codes: callers.map(([who, , code]) => [who, code]) });
    }
    expect(await holdings()).toEqual(before);
  });

  it('shows another account nothing, and lets it change nothing', async () => {
    const { ways, holdings, call, token: ours } = await furnished();
    const before = await holdings();
    const revealing = new Set();
    for (const [at, { name, way, role, scope, http, input, ask }] of ways.entries()) {
      // A fresh account each time, since one that has applied a team of the same name is no longer refused.
      const { token } = await call('account.create', { name: `other ${at}` });
      const answer = await ask(input, { token });
      const wanted =
        role === 'operator' ? 'forbidden' : scope === 'team' && name !== 'team.apply' ? 'not_found' : undefined;
      if (wanted) expect({ name, way, code: answer.error?.code }).toEqual({ name, way, code: wanted });
      expect({ name, way, code: answer.error?.code }).not.toEqual({ name, way, code: 'internal' });
      expect({ name, way, leaks: JSON.stringify(answer).includes(SECRET) }).toEqual({ name, way, leaks: false });

      const own = http.startsWith('GET') ? await ask(input, { token: ours }) : {};
      expect({ name, way, code: own.error?.code }).not.toEqual({ name, way, code: 'internal' });
      if (JSON.stringify(own).includes(SECRET)) revealing.add(`${way} ${name}`);
    }
    expect(await holdings()).toEqual(before);
    // The same inputs do reach the secret with the right token.
    for (const transport of TRANSPORTS)
      for (const name of [
        'team.get',
        'state.get',
        'message.list',
        'task.list',
        'approval.list',
        'event.list',
        'token.list',
      ])
        expect(revealing).toContain(`${transport} ${name}`);
  });

  it('refuses a token once it is revoked, and ends its streams', async () => {
    const { via, call, stream, url, team } = await serveAll();
    await team('desk', ['bot']);
    const { id, token } = await call('token.create', { name: 'leaving', role: 'viewer' });
    const following = stream(
      STREAMS.find(({ kind }) => kind === 'follow'),
      { team: 'desk' },
      { token },
    );
    const sse = await driverFor({ url, token }).http('GET', '/v1/teams/desk/events', undefined, {
      accept: 'text/event-stream',
    });
    expect(await following.accepted).toEqual({});
    for (const transport of TRANSPORTS)
      expect(await via[transport]('team.list', {}, { token })).toHaveProperty('items');

    await call('token.revoke', { id });
    for (const transport of TRANSPORTS)
      expect((await via[transport]('team.list', {}, { token })).error.code).toBe('unauthenticated');
    // A stream looks at its token again when the page that it was waiting for has come.
    await call('state.put', { team: 'desk', key: 'k', value: 1 });
    expect((await following.ended).error.code).toBe('unauthenticated');
    const heard = await sse.text();
    expect(heard).toContain('team.created');
    expect(heard).not.toContain('state.written');
  });
});

it('lets a service chat and read but never approve, and a member approve but not change the team', async () => {
  const muster = await serve({ behave: ({ step }) => (step === 0 ? [call('task_list')] : 'done') });
  await muster.team('desk', [{ name: 'bot', approve: ['task_list'] }]);
  const as = async (role) =>
    driverFor({ url: muster.url, ...(await muster.call('token.create', { name: role, role })) });
  const [viewer, service, member] = [await as('viewer'), await as('service'), await as('member')];
  const forbidden = { code: 'forbidden' };

  await expect(viewer.call('message.post', { team: 'desk', text: 'go' })).rejects.toMatchObject(forbidden);
  await service.call('message.post', { team: 'desk', text: 'go' });
  const { id } = await eventually(async () => (await viewer.call('approval.list', {})).items[0]);
  const allow = { team: 'desk', id, decision: 'allow' };
  await expect(service.call('approval.decide', allow)).rejects.toMatchObject(forbidden);
  expect(await member.call('approval.decide', allow)).toMatchObject({ by: expect.stringContaining('member') });
  await expect(member.team('desk', ['bot'])).rejects.toMatchObject(forbidden);
  await expect(member.call('token.create', { name: 'more', role: 'owner' })).rejects.toMatchObject(forbidden);
});

it("keeps two accounts' teams and idempotency keys apart, though they have the same names", async () => {
  const main = await serve();
  const other = driverFor({ url: main.url, ...(await main.call('account.create', { name: 'other' })) });
  for (const [account, value] of [
    [main, 'ours'],
    [other, 'theirs'],
  ]) {
    await account.team('desk', ['bot']);
    await account.call('state.put', { team: 'desk', key: 'k', value }, { key: 'same' });
  }
  expect(await main.call('state.get', { team: 'desk', key: 'k' })).toMatchObject({ value: 'ours', version: 1 });
  expect(await other.call('state.get', { team: 'desk', key: 'k' })).toMatchObject({ value: 'theirs', version: 1 });
  await expect(other.call('token.create', { name: 'x', role: 'owner', account: 'main' })).rejects.toMatchObject({
    code: 'forbidden',
  });
});

it('stores no token, also not in the answer that an idempotency key repeats', async () => {
  const muster = await serve({ env: { MUSTER_TOKEN: 'mst_the_operators_own_token' } });
  const create = () => muster.call('token.create', { name: 'findable name', role: 'member' }, { key: 'k' });
  const [made, account] = [await create(), await muster.call('account.create', { name: 'other' })];
  expect(await create()).toEqual(made);
  await muster.server.close();

  const { data } = muster.server.config;
  const stored = Buffer.concat(readdirSync(data).map((file) => readFileSync(join(data, file))));
  expect(stored.includes('findable name')).toBe(true);
  for (const token of [muster.token, made.token, account.token]) expect(stored.includes(token)).toBe(false);
});

it("takes the operator's old token out of use when the server starts with a new one", async () => {
  const before = await serve({ env: { MUSTER_TOKEN: 'old' } });
  const after = await before.restart({ env: { MUSTER_TOKEN: 'new' } });
  expect((await after.http('GET', '/v1/teams')).status).toBe(200);
  expect((await after.http('GET', '/v1/teams', undefined, { authorization: 'Bearer old' })).status).toBe(401);
});
