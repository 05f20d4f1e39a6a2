import { createInbox, headers } from 'nats';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { serveAll } from './harness/transports.js';
import { eventually } from './harness/waiting.js';

async function serveNats(settings = {}) {
  const muster = await serveAll({ behave: ({ wake }) => `You said ${wake.text}`, ...settings });
  await muster.team('desk', ['bot']);
  const headersWith = (more = {}) => {
    const sent = headers();
    for (const entry of Object.entries({ Authorization: `Bearer ${muster.token}`, ...more })) sent.set(...entry);
    return sent;
  };
  const request = async (name, body, more) => {
    const data = body.constructor === Object ? JSON.stringify(body) : body;
    const reply = await muster.connection.request(`muster.v1.${name}`, data, {
      headers: headersWith(more),
      timeout: 30_000,
    });
    return reply.json();
  };
  const listen = async (subject) => {
    const heard = [];
    muster.connection.subscribe(subject, { callback: (_, message) => heard.push(message) });
    await muster.connection.flush();
    return heard;
  };
  return { ...muster, request, listen, headersWith };
}

describeWith(['nats-server'], 'a bare NATS client', () => {
  it('posts a message and follows its events', async () => {
    const { request, listen, events } = await serveNats({ env: { MUSTER_NATS_FEED: 'true' } });
    const { id, seq } = await request('team.get', { team: 'desk' });
    const heard = await listen(`muster.events.main.${id}.>`);

    const { chain } = await request('message.post', { team: 'desk', text: 'hi' });
    expect(await request('chain.get', { team: 'desk', chain, wait: 30 })).toMatchObject({ result: 'You said hi' });
    const logged = (await events('desk')).slice(seq);
    await eventually(() => heard.at(-1)?.json().seq === logged.at(-1).seq);
    expect(heard.slice(-logged.length).map((message) => [message.subject, message.json()])).toEqual(
      logged.map((event) => [
        `muster.events.main.${id}.${event.type}`,
        {
          specversion: '1.0',
          id: `${id}-${event.seq}`,
          source: `/accounts/main/teams/${id}`,
          datacontenttype: 'application/json',
          ...event,
        },
      ]),
    );
    expect(heard[0].headers.get('Content-Type')).toBe('application/cloudevents+json');
  });

  it('hears no events unless the feed is on', async () => {
    const { request, listen } = await serveNats();
    const heard = await listen('muster.events.>');
    await request('state.put', { team: 'desk', key: 'k', value: 1 });
    await request('team.get', { team: 'desk' });
    expect(heard).toEqual([]);
  });

  it('hears of an event that is too large for NATS, without its data', async () => {
    const { call, listen } = await serveNats({ natsFeed: true, caps: { state_value_bytes: 2_000_000 } });
    const heard = await listen('muster.events.*.*.state.written');
    await call('state.put', { team: 'desk', key: 'large', value: 'x'.repeat(1_500_000) });
    await call('state.put', { team: 'desk', key: 'small', value: 1 });

    await eventually(() => heard.length === 2);
    expect(heard[0].json()).toMatchObject({ type: 'state.written', truncated: true });
    expect(heard[0].json()).not.toHaveProperty('data');
    expect(heard[1].json().data.key).toBe('small');
  });

  it('is told what is wrong with a request', async () => {
    const { request } = await serveNats({ bodyLimit: 2000 });
    const problem = async (...args) => (await request(...args)).error;

    expect(await problem('message.psot', {})).toMatchObject({
      code: 'not_found',
      status: 404,
      detail: expect.stringContaining('Did you mean muster.v1.message.post?'),
    });
    for (const name of ['constructor', '__proto__', 'team.get.more'])
      expect((await problem(name, {})).code).toBe('not_found');
    for (const body of [
      '{"team":',
      'null',
      '[]',
      '7',
      '',
      Buffer.from([0x22, 0xff, 0x22]),
      { id: '1', pattern: 'x', data: {} },
    ])
      expect((await problem('team.get', body)).code).toBe('invalid');
    expect((await problem('message.post', { team: 'desk', text: 'x'.repeat(2000) })).code).toBe('over_limit');
    expect((await problem('team.get', '', { 'Muster-Parcel': 'muster.node.1 9' })).code).toBe('invalid');
  });

  it('passes on its idempotency key and trace context', async () => {
    const { request, events } = await serveNats();
    const trace = '4bf92f3577b34da6a3ce929d0e0e4736';
    const more = { 'Idempotency-Key': 'once', traceparent: `00-${trace}-00f067aa0ba902b7-01` };
    const first = await request('message.post', { team: 'desk', text: 'hi' }, more);

    expect(await request('message.post', { team: 'desk', text: 'hi' }, more)).toEqual(first);
    expect((await events('desk', 'message.received')).map(({ data }) => data.traceparent)).toEqual([
      expect.stringContaining(trace),
    ]);
  });

  it('may publish without a reply subject, but cannot have a reply sent outside an inbox', async () => {
    const { connection, headersWith, listen, call } = await serveNats();
    const [forged, inbox] = [await listen('muster.events.>'), createInbox()];
    const answered = await listen(inbox);
    const put = (key, reply) =>
      connection.publish('muster.v1.state.put', JSON.stringify({ team: 'desk', key, value: 1 }), {
        headers: headersWith(),
        reply,
      });
    put('forged', 'muster.events.main.x.state.written');
    put('silent');
    put('answered', inbox);

    await eventually(() => answered.length === 1);
    expect(forged).toEqual([]);
    expect((await call('state.list', { team: 'desk' })).items.map(({ key }) => key)).toEqual(['silent', 'answered']);
  });

  it('is answered by one node of several', async () => {
    const { nats, connection, listen } = await serveNats();
    const other = await serve({ natsUrl: nats.url });
    const inbox = createInbox();
    const replies = await listen(inbox);
    for (let sent = 0; sent < 20; sent++) connection.publish('muster.v1.team.list', '', { reply: inbox });
    await eventually(() => replies.length >= 20);
    await other.server.close();
    await connection.request('muster.v1.team.list', '', { timeout: 30_000 });
    expect(replies).toHaveLength(20);
  });

  it('is served again after NATS restarts, and the node can stop while NATS is down', async () => {
    const { nats, connection, run, server } = await serveNats({ natsFeed: true });
    await nats.stop();
    expect(await run('desk', 'meanwhile')).toMatchObject({ status: 'settled' });
    await nats.start();
    const reply = await eventually(() => connection.request('muster.v1.team.list', ''));
    expect(reply.json().error.code).toBe('unauthenticated');
    await nats.stop();
    await server.close();
  });
});

it('does not start without the NATS server that it is told to use, and keeps the password to itself', async () => {
  const failure = await serve({ natsUrl: `nats://user:hunter2@127.0.0.1:${await freePort()}` }).catch((error) => error);
  expect(failure.message).toContain('MUSTER_NATS_URL');
  expect(failure.message).not.toContain('hunter2');
  await expect(serve({ env: { MUSTER_NATS_FEED: 'true' } })).rejects.toThrow('Set MUSTER_NATS_URL');
  await expect(serve({ env: { MUSTER_NATS_FEED: 'yes' } })).rejects.toThrow('true or false');
});
