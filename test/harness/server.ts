import { pino } from 'pino';
import { MusterClient } from '#lib/client';
import { startServer } from '../../apps/server/src/server.js';
import { auditAtEnd } from './audit.js';
import { atEnd, scratchFolder } from './cleanup.js';
import { mockModel } from './mock-model.js';

/** Helpers for a test that talks to a server through the client. */
export function driverFor({ url, token }) {
  const client = new MusterClient({ url, token, retries: 0 });
  return {
    url,
    token,
    client,
    call: client.call.bind(client),
    /** A bare HTTP request. An object as `body` is sent as JSON. */
    http: (method, path, body, headers = {}) =>
      fetch(url + path, {
        method,
        headers: { authorization: `Bearer ${token}`, ...headers },
        body: body?.constructor === Object ? JSON.stringify(body) : body,
      }),
    /** Applies a team whose agents may be given as bare names. It uses the mock model unless the file says otherwise. */
    team: (name, agents, rest = {}) =>
      client.call('team.apply', {
        name,
        model: 'mock/model',
        agents: agents.map((agent) => (typeof agent === 'string' ? { name: agent } : agent)),
        ...rest,
      }),
    /** Posts a message, and gives its chain once that has ended. */
    async run(team, text, rest = {}) {
      const { chain } = await client.call('message.post', { team, text, ...rest });
      return client.call('chain.get', { team, chain, wait: 60 });
    },
    async events(team, type) {
      const events = [];
      for await (const event of client.all('event.list', { team, limit: 1000 })) events.push(event);
      return events.filter((event) => !type || event.type === type);
    },
  };
}

/**
 * A real server in this process, on a free port and a scratch folder, closed when the test ends. It sees none of this
 * machine's environment. `behave` and `traits` are those of the mock model; the rest are the server's settings.
 */
export async function serve({ behave = () => '', traits, ...settings } = {}) {
  const { provider, requests } = mockModel(behave, traits);
  const all = {
    port: 0,
    data: scratchFolder(),
    env: {},
    grace: 0,
    logger: pino({ level: 'silent' }),
    providers: { mock: provider },
    ...settings,
  };
  const server = await startServer(all);
  atEnd(() => server.close());
  atEnd(() => auditAtEnd(server));
  return {
    ...driverFor(server),
    server,
    requests,
    /** Closes this server and starts another on the same data. */
    async restart(changes = {}) {
      await server.close();
      return serve({ behave, traits, ...settings, data: all.data, ...changes });
    },
  };
}
