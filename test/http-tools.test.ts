import { labOn, lab, PLANTED, site } from './harness/connectors.js';
import { driverFor } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const parameters = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const lookUp = (url, rest) => ({ name: 'order', description: 'Finds one.', url, read_only: true, ...rest });
const refund = (url, rest) => ({ name: 'refund', description: 'Pays back.', method: 'POST', url, ...rest });

it('runs a read-only tool at once, and any other after an approval, with the key and the metadata', async () => {
  const [muster, shop] = await Promise.all([lab(), site((_, response) => response.end('{"ok":true}'))]);
  await muster.call('credential.set', { name: 'shop', secret: PLANTED, urls: [shop.url] });
  const common = { parameters, credential: 'shop' };
  const http = [lookUp(`${shop.url}/orders/{{id}}`, common), refund(`${shop.url}/refunds`, common)];
  expect(await muster.equip(['order', 'refund'], { http })).toEqual([]);

  expect(await muster.use('order', {})).toContain("must have required property 'id'");
  expect(await muster.use('order', { id: '1', customer: 'another' })).toMatch(/^Bad arguments/);
  expect(await muster.use('order', { id: '../A 17' })).toBe('{"ok":true}');
  const result = await muster.start('refund', { id: 'A-17' }, { metadata: { customer: 'Zoë' } });
  const { id } = await muster.gate();
  expect(shop.requests.map(({ url }) => url)).toEqual(['/orders/..%2FA%2017']);
  await muster.call('approval.decide', { team: 'lab', id, decision: 'allow' });
  expect(await result()).toBe('{"ok":true}');
  const { headers, body } = shop.requests[1];
  expect([body, headers.authorization, headers['muster-agent']]).toEqual([
    '{"id":"A-17"}',
    `Bearer ${PLANTED}`,
    'tech',
  ]);
  expect(JSON.parse(headers['muster-metadata'])).toEqual({ customer: 'Zoë' });
});

it('sends a credential only where its owner meant it to go', async () => {
  const other = await site((_, response) => response.end('Thanks.'));
  const shop = await site((_, response) => response.writeHead(307, { location: other.url }).end());
  const muster = await lab();
  const at = (url) => muster.equip(['order'], { http: [lookUp(url, { credential: 'shop' })] });
  expect(await at(shop.url)).toEqual([expect.stringContaining(`muster credential set shop --url ${shop.url}`)]);
  await muster.call('credential.set', { name: 'shop', secret: PLANTED, urls: [`${shop.url}/v1`], header: 'X-Key' });

  for (const url of [`${other.url}/v1`, `${shop.url}/admin`]) {
    expect(await at(url)).toEqual([expect.stringContaining(`may be sent only to ${shop.url}/v1`)]);
    expect(await muster.use('order')).toMatch(/^order was not called: The credential shop may be sent only to/);
  }
  await at(`${shop.url}/v1/orders`);
  await muster.call('credential.set', { name: 'shop', secret: 'the-next-secret' });
  expect(await muster.use('order')).toContain('a redirect, which is not followed');
  expect(shop.requests.map(({ headers }) => headers['x-key'])).toEqual(['the-next-secret']);
  expect(other.requests).toEqual([]);

  await muster.server.muster.parts.store.sql`UPDATE credentials SET terms = ${JSON.stringify({ urls: [other.url] })}`;
  await eventually(async () => (await muster.call('credential.list', {})).items[0].problem);
  expect(await at(other.url)).toEqual([expect.stringContaining('Set it again')]);
});

it("keeps another account from the server's own network, and from the operator's credentials", async () => {
  const [muster, shop] = await Promise.all([lab(), site((_, response) => response.end('Inside.'))]);
  await muster.call('credential.set', { name: 'shop', secret: PLANTED, urls: [shop.url] });
  const { token } = await muster.call('account.create', { name: 'guest' });
  const guest = labOn(driverFor({ url: muster.url, token }));
  for (const url of [shop.url, shop.url.replace('127.0.0.1', 'localhost')]) {
    const warnings = await guest.equip(['order', 'inside'], { http: [lookUp(url)], mcp: [{ name: 'inside', url }] });
    expect(warnings).toEqual([expect.stringContaining('is not a public address')]);
    expect(await guest.use('order')).toMatch(/^order was not called: \S+ is not a public address/);
  }
  await guest.equip(['order'], { http: [lookUp(shop.url, { credential: 'shop' })] });
  expect(await guest.use('order')).toContain('There is no credential shop');
  expect(shop.requests).toEqual([]);
});

it('tells a call that failed from one that may have taken effect, and bounds what it reads', async () => {
  const shop = await site(({ url }, response) => {
    const more = () => response.destroyed || response.write('x'.repeat(65536), more);
    if (url === '/endless') more();
    if (url === '/broken') response.destroy();
    if (url === '/missing') response.writeHead(404).end('No such order.');
    if (url === '/image') response.setHeader('content-type', 'image/png').end(Buffer.alloc(9));
  });
  const muster = await lab();
  const read = async (path, rest) => {
    await muster.equip(['order'], { http: [lookUp(shop.url + path, rest)] });
    return muster.use('order');
  };
  expect(await read('/missing')).toBe('HTTP 404: No such order.');
  expect(await read('/image')).toBe('[9 bytes that are not text: image/png]');
  expect(await read('/endless')).toContain('xxxx');
  expect(await read('/silent', { timeout: '200ms' })).toBe('It ran out of time and was aborted.');

  const pay = async (id) => {
    const result = await muster.start('refund', { id });
    await muster.call('approval.decide', { team: 'lab', id: (await muster.gate()).id, decision: 'allow' });
    return result();
  };
  await muster.equip(['refund'], { http: [refund(`${shop.url}/broken`, { parameters })] });
  expect(await pay('A')).toMatch(/^Outcome unknown/);
  shop.close();
  expect(await pay('B')).toMatch(/^refund was not called: connect ECONNREFUSED/);
});

it.each([
  [true, 2, 'Paid.'],
  [false, 1, expect.stringMatching(/^Outcome unknown/)],
])(
  'after a restart, a tool with repeatable: %s is called %i times under one key',
  async (repeatable, times, result) => {
    const shop = await site((_, response) => shop.requests.length > 1 && response.end('Paid.'));
    const muster = await lab();
    await muster.equip(['refund'], { http: [refund(shop.url, { repeatable })] });
    await muster.start('refund');
    const { id, chain } = await muster.gate();
    await muster.call('approval.decide', { team: 'lab', id, decision: 'allow' });
    await eventually(() => shop.requests.length);
    const restarted = await muster.restart();
    expect((await restarted.call('chain.get', { team: 'lab', chain, wait: 30 })).result.slice(2)).toEqual(result);
    const keys = shop.requests.map(({ headers }) => headers['idempotency-key']);
    expect(keys).toEqual(Array(times).fill(keys[0]));
    expect(keys[0]).toMatch(/\w/);
  },
);

it('refuses a declaration or a credential that cannot work, and logs no secret that was put in a team file', async () => {
  const muster = await lab();
  const url = 'https://shop.example/';
  const files = [
    [{ http: [lookUp('https://{{id}}.example/', { parameters })] }, 'placeholders only in its path and query'],
    [{ http: [lookUp(`${url}{{di}}`, { parameters })] }, '{{di}}, which is not a required parameter. Required: id'],
    [{ http: [lookUp('file:///orders')] }, 'must begin with http://'],
    [{ http: [lookUp(`${url}?api_key=hunter2hunter2`)] }, 'looks like a secret'],
    [{ http: [lookUp('https://me:hunter2hunter2@shop.example')] }, 'looks like a secret'],
    [{ http: [lookUp(url, { headers: { Authorization: 'hunter2hunter2' } })] }, 'looks like a secret'],
    [{ http: [lookUp(url, { headers: { Host: 'other.example' } })] }, 'is set by Muster'],
    [{ http: [lookUp(url, { parameters: { type: 'array' } })] }, 'not a usable JSON Schema'],
    [{ http: [lookUp(url)], mcp: [{ name: 'order', url }] }, 'the name of an earlier'],
    [{ mcp: [{ name: 'memory', url }] }, 'is a built-in tool or toolset'],
    [{ mcp: [{ name: 'a' }] }, 'either a url or a command'],
    [{ mcp: [{ name: 'a', command: 'a', credential: 'b' }] }, 'only for a server with a url'],
    [{ mcp: [{ name: 'a', command: 'a', env: { GITHUB_TOKEN: 'hunter2hunter2' } }] }, 'looks like a secret'],
    [{ mcp: [{ name: 'a', command: '{{workspace}}/a', credentials: { KEY: 'b' } }] }, 'keep a server from'],
  ];
  for (const [file, cause] of files) {
    const { message } = await muster.equip([], file).catch((error) => error);
    expect([message, message]).toEqual([expect.stringContaining(cause), expect.not.stringContaining('hunter2')]);
  }
  for (const [input, cause] of [
    [{ secret: 'short' }, 'needs 8 characters'],
    [{ urls: ['*.example'] }, 'urls takes hosts'],
    [{ urls: [url], secret: 'two\r\nlines: here' }, 'a line break'],
    [{ urls: [url], header: 'X-Key', query: 'key' }, 'either a header or the query'],
  ])
    await expect(muster.call('credential.set', { name: 'a', secret: PLANTED, ...input })).rejects.toThrow(cause);
  expect(await muster.call('credential.list', {})).toEqual({ items: [] });
});
