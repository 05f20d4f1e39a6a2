import { once } from 'node:events';
import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import { jest } from '@jest/globals';
import Provider from 'oidc-provider';
import { atEnd } from './cleanup.js';

export const HOUR = 3600_000;
const DEVICE = 'urn:ietf:params:oauth:grant-type:device_code';

/** A real OAuth server on loopback. It rotates refresh tokens, and ends the whole login if a spent one comes back. */
export async function oauthServer() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  // It lectures on each default that is not fit for production.
  for (const level of ['info', 'warn']) {
    const spy = jest.spyOn(console, level).mockImplementation(() => undefined);
    atEnd(() => spy.mockRestore());
  }
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'muster',
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        redirect_uris: ['http://127.0.0.1/callback'],
        grant_types: ['authorization_code', 'refresh_token', DEVICE],
      },
    ],
    features: { deviceFlow: { enabled: true } },
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['for-these-tests'] },
    rotateRefreshToken: true,
    ttl: { AccessToken: HOUR / 1000 },
  });
  const oauth = {
    /** The type of each grant that succeeded, and the error of each that did not. */
    grants: [],
    /** Every token that it has issued, and the access tokens apart. */
    tokens: [],
    accessTokens: [],
    /** Runs before each request for a token. It may answer in the server's place. */
    beforeToken: async () => undefined,
    client: (name, urls) => ({
      ...{ name, issuer, urls, client_id: 'muster' },
      ...{ scope: 'openid offline_access', parameters: { prompt: 'consent' } },
    }),
    accepts: async (token) => Boolean(await provider.AccessToken.find(token)),
    revoke: async (token) => (await provider.AccessToken.find(token)).destroy(),
    logOut: async (token) => (await provider.Grant.find((await provider.AccessToken.find(token)).grantId)).destroy(),
    agree,
  };
  provider.on('grant.success', ({ oidc, body }) => {
    oauth.grants.push(oidc.params.grant_type.replace(DEVICE, 'device_code'));
    oauth.tokens.push(body.access_token, body.refresh_token);
    oauth.accessTokens.push(body.access_token);
  });
  provider.on('grant.error', (_, { error }) => error !== 'authorization_pending' && oauth.grants.push(error));
  const answer = provider.callback();
  server.on('request', async (request, response) => {
    if (request.url === '/token') await oauth.beforeToken(response);
    if (!response.writableEnded) await answer(request, response);
  });
  return oauth;
}

/** A person who opens the page and submits every form. Gives the URL at which they leave the OAuth server. */
async function agree(start) {
  const cookies = new Map();
  let [url, body] = [new URL(start), undefined];
  for (let pages = 0; url.origin === new URL(start).origin; pages++) {
    if (pages > 20) throw new Error(`The login goes round in circles at ${url}.`);
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    const location = response.headers.get('location');
    const action = /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    if (!location && !action) break;
    const hidden = [...page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map(([, ...field]) => field);
    body = location ? undefined : new URLSearchParams([...hidden, ['login', 'ana'], ['password', 'any']]);
    url = new URL(location ?? action, url);
  }
  return url.href;
}
