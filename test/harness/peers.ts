import { once } from 'node:events';
import { SendMessageRequest } from '@a2a-js/sdk';
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { atEnd } from './cleanup.js';

/** Exposes something of a server. Gives the exposure with its `url`. */
export async function expose(muster, terms) {
  const exposed = await muster.call('exposure.create', { peer: 'hq', ...terms });
  return { ...exposed, url: muster.url + exposed.path };
}

/** The A2A SDK's own client, with `say` for sending a text. */
export async function a2aClient({ url, key }) {
  const fetchImpl = (target, init = {}) =>
    fetch(target, { ...init, headers: { ...init.headers, authorization: `Bearer ${key}` } });
  const client = await new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  }).createFromUrl(url);
  let sent = 0;
  const say = (text, message = {}, configuration = {}) =>
    client.sendMessage(
      SendMessageRequest.fromJSON({
        message: { messageId: `m${++sent}`, role: 'ROLE_USER', parts: [{ text }], ...message },
        configuration,
      }),
    );
  return Object.assign(client, { say });
}

/** Has an HTTP server listen on loopback until the test ends, and gives its address. */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
