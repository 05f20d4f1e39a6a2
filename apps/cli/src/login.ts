import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import type { LoginStatus, MusterClient, StartLogin } from '#lib/client';
import { withClient } from './connection.js';
import { Failure } from './failure.js';
import { show, tell } from './output.js';

export interface LoginOptions {
  /** The client's name, or true for the usual one. */
  oauth?: string | true;
  browser?: boolean;
  port?: number;
}

const PATH = '/callback';

/** Leads a person through an OAuth login. The tokens go from the OAuth server to Muster's, and never come here. */
export async function logIn(
  command: Command,
  target: StartLogin,
  { oauth, browser, port }: LoginOptions,
): Promise<void> {
  const request = { ...target, client: oauth === true ? undefined : oauth };
  const done = await withClient(command, (client) =>
    browser ? byBrowser(client, request, port) : byCode(client, request),
  );
  show(command, done, () => 'Logged in.');
}

async function byCode(client: MusterClient, request: StartLogin): Promise<LoginStatus> {
  const { login, url, user_code, interval = 5 } = await client.call('login.start', request);
  tell(`Open ${url} and confirm the code ${user_code}`);
  for (let seconds = Math.max(1, interval); ;) {
    await delay(seconds * 1000);
    const answer = await client.call('login.finish', { login });
    if (answer.status === 'done') return answer;
    if (answer.status === 'slow_down') seconds += 5;
  }
}

async function byBrowser(client: MusterClient, request: StartLogin, port = 0): Promise<LoginStatus> {
  const server = (await import('node:http')).createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch(() => {
    throw new Failure(`Port ${port} cannot be used. Choose another --port.`);
  });
  try {
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { login, url } = await client.call('login.start', { ...request, redirect_uri: origin + PATH });
    const state = new URL(url).searchParams.get('state');
    const returned = new Promise<string>((resolve, reject) => {
      setTimeout(() => reject(new Failure('The browser did not come back within 10 minutes.')), 600_000).unref();
      server.on('request', ({ url: path = '' }, response) => {
        // Any page can make a browser call this port, but only the OAuth server knows the state.
        const isOurs = path.startsWith(`${PATH}?`) && new URL(origin + path).searchParams.get('state') === state;
        if (isOurs) response.end('You can go back to the terminal.', () => resolve(origin + path));
        else response.writeHead(404).end();
      });
    });
    tell(`Open ${url}`);
    return await client.call('login.finish', { login, redirected_to: await returned });
  } finally {
    server.close().closeAllConnections();
  }
}
