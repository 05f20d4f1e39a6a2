import { EventSourceParserStream } from 'eventsource-parser/stream';
import { MusterClient } from '#lib/client';
import { atEnd } from './harness/cleanup.js';
import { freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch, seeded } from './harness/waiting.js';

async function open(muster, headers = {}, query = '') {
  const response = await muster.http('GET', `/v1/teams/desk/events${query}`, undefined, {
    accept: 'text/event-stream',
    ...headers,
  });
  expect(response.headers.get('content-type')).toBe('text/event-stream');
  return response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
}

it('resumes from Last-Event-ID with no gap or repeat, while the team is busy', async () => {
  const muster = await serve({ behave: () => 'Two lines\n\ndata: in one answer\0' });
  await muster.team('desk', ['bot']);
  const busy = (async () => {
    for (let sent = 0; sent < 15; sent++) await muster.run('desk', `message ${sent}`);
    await muster.call('state.put', { team: 'desk', key: 'last', value: 1 });
  })();

  const [random, seen] = [seeded(7), []];
  while (seen.at(-1)?.type !== 'state.written') {
    // As a browser does, it keeps its first URL, whose `after` the header overrules.
    for await (const { id, data } of await open(
      muster,
      seen.length > 0 ? { 'last-event-id': seen.at(-1).seq } : {},
      '?after=0',
    )) {
      seen.push(JSON.parse(data));
      expect(id).toBe(String(seen.at(-1).seq));
      if (random() < 0.1 || seen.at(-1).type === 'state.written') break;
    }
  }
  await busy;
  expect(seen).toEqual(await muster.events('desk'));
});

it('sends the tokens of an answer while it is being written, and logs none', async () => {
  const heard = latch();
  const muster = await serve({
    async behave(_, { onText }) {
      onText('Hel');
      await heard.opened;
      return 'Hello';
    },
  });
  await muster.team('desk', ['bot']);
  const { chain } = await muster.call('message.post', { team: 'desk', text: 'hi' });

  const story = [];
  for await (const { type, data } of muster.client.follow({ team: 'desk', tokens: true })) {
    if (type === 'token') heard.open(expect(data).toMatchObject({ agent: 'bot', chain }));
    if (type === 'token' || type === 'message.posted') story.push(`${type} ${data.text}`);
    if (type === 'chain.ended') break;
  }
  expect(story).toEqual(['message.posted hi', 'token Hel', 'message.posted Hello']);
  expect(JSON.stringify(await muster.events('desk'))).not.toContain('"Hel"');
});

it('ends an open stream in good order when the server closes', async () => {
  const muster = await serve();
  await muster.team('desk', ['bot']);
  const [stream, logged, seen] = [await open(muster), await muster.events('desk'), []];
  await muster.server.close();
  for await (const { data } of stream) seen.push(JSON.parse(data));
  expect(seen).toEqual(logged);
});

it('lets the client follow a team through a restart', async () => {
  const before = await serve({ port: await freePort() });
  await before.team('desk', ['bot']);
  const [client, stop, seen] = [new MusterClient({ ...before, retries: 100 }), new AbortController(), []];
  const following = (async () => {
    for await (const event of client.follow({ team: 'desk' }, stop.signal)) seen.push(event);
  })();
  atEnd(() => (stop.abort(), following));
  await before.run('desk', 'one');
  const after = await before.restart();
  await after.run('desk', 'two');

  const logged = await after.events('desk');
  await eventually(() => seen.length >= logged.length);
  expect(seen).toEqual(logged);
});
