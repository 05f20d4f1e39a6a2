import { setTimeout as delay } from 'node:timers/promises';
import type { LoginStatus, StartedLogin } from '#lib/api';
import { prefixFrom } from '#lib/connectors';
import { listed } from '#lib/json';
import { iso, isRefusal, Refusal, type Instant } from '#lib/rules';
import type { Clock } from '#lib/runtime';
import { Sealer } from '../access/sealing.js';
import type { Options } from '../options.js';
import { secretOf, type Credential, type Credentials, type Home, type Secret, type Slot } from './credentials.js';
import type { OAuthServer, Pending } from './oauth.js';
import { readOperatorFile, type OAuthClient } from './operator-file.js';

/** A login under way. Its caller holds it, sealed, so that any node can finish it. */
interface Ticket {
  slot: Slot;
  home: Home | undefined;
  client: string;
  pending: Pending;
  until: Instant;
}

/** Three times what a refresh may take, so a lock lapses only when its node has died. */
const LOCK = 60_000;
const LOOK_AGAIN = 50;

export function loggedOut({ name, kind, home }: Credential): string {
  const command = kind === 'tool' ? `credential set ${name}` : `auth add ${name}${home ? ' --agent TEAM/NAME' : ''}`;
  return `The login for ${name} has ended. Log in again with: muster ${command} --oauth`;
}

/** OAuth logins: making them, and keeping their tokens fresh. */
export class Logins {
  private readonly clients: OAuthClient[];
  private readonly sealer: Sealer;
  private readonly clock: Clock;
  private readonly servers = new Map<string, Promise<OAuthServer>>();
  private readonly renewals = new Map<string, Promise<string>>();

  constructor(
    readonly credentials: Credentials,
    { env, secret, clock }: Options,
  ) {
    this.clients = readOperatorFile(env).oauth;
    this.sealer = new Sealer(secret, 'logins under way');
    this.clock = clock;
  }

  client(name: string): OAuthClient {
    const client = this.clients.find((candidate) => candidate.name === name);
    if (client) return { ...client, urls: client.urls.flatMap((url) => prefixFrom(url) ?? []) };
    const names = listed(this.clients.map((other) => other.name));
    throw new Refusal('not_found', `No OAuth client "${name}" is set up in MUSTER_CONNECTORS. Clients: ${names}.`);
  }

  async start(slot: Slot, home: Home | undefined, client: string, redirect: string | undefined): Promise<StartedLogin> {
    const { pending, expires_in, ...shown } = await this.ask(client, (server) => server.start(redirect));
    const until = this.clock.now() + expires_in * 1000;
    const ticket: Ticket = { slot, home, client, pending, until };
    const login = this.sealer.sealText(JSON.stringify(ticket), slot.account);
    return { login, ...shown, expires_at: iso(until) };
  }

  async finish(account: string, login: string, redirectedTo: string | undefined): Promise<LoginStatus['status']> {
    const { slot, home, client, pending } = this.openTicket(account, login);
    const secret = await this.ask(client, (server, codeOf) =>
      server.finish(pending, redirectedTo, this.clock.now()).catch((error: unknown) => {
        if (codeOf(error) === 'authorization_pending') return 'pending' as const;
        if (codeOf(error) === 'slow_down') return 'slow_down' as const;
        throw error;
      }),
    );
    if (typeof secret === 'string') return secret;
    await this.credentials.put(slot, secret, { urls: this.client(client).urls, client }, home);
    return 'done';
  }

  /** What to send now: a key as it is, or a login's token, refreshed if it is due or is the one that was `refused`. */
  async token(credential: Credential, refused?: string): Promise<string> {
    const secret = secretOf(credential);
    if (this.isGood(secret, refused)) return secret.value;
    const key = JSON.stringify([credential.sealed, refused]);
    const renewal = this.renewals.get(key) ?? this.renew(credential, refused).finally(() => this.renewals.delete(key));
    this.renewals.set(key, renewal);
    return renewal;
  }

  /** A refresh that was cut short would have spent the refresh token, and lost the next. */
  async close(): Promise<void> {
    await Promise.allSettled(this.renewals.values());
  }

  private isGood({ value, due = Infinity, ended }: Secret, refused: string | undefined): boolean {
    return !ended && value !== refused && this.clock.now() < due;
  }

  /** Whoever gets the row's lock refreshes. All others, on any node, wait for the row to change. */
  private async renew(slot: Slot, refused: string | undefined): Promise<string> {
    for (const end = performance.now() + 2 * LOCK; performance.now() < end; await delay(LOOK_AGAIN)) {
      const current = await this.credentials.read(slot);
      if (!current) throw new Refusal('not_found', `The login for ${slot.name} was removed.`);
      const secret = secretOf(current);
      if (this.isGood(secret, refused)) return secret.value;
      const { client } = current.terms;
      const { refresh } = secret;
      if (secret.ended || !refresh || !client) throw new Refusal('conflict', loggedOut(current));
      const next = await this.ask(client, async (server, codeOf) => {
        if (!(await this.credentials.lock(current, LOCK))) return undefined;
        return server.refresh(refresh, this.clock.now()).catch(async (error: unknown): Promise<Secret> => {
          if (codeOf(error) === 'invalid_grant') return { value: secret.value, ended: true };
          await this.credentials.replace(current, secret);
          throw error;
        });
      });
      if (next && (await this.keep(current, next)) && !next.ended) return next.value;
    }
    throw new Refusal('unavailable', `The login for ${slot.name} is still being refreshed. Try again.`);
  }

  /** The new refresh token exists nowhere else, so a store that is down is waited for. */
  private async keep(old: Credential, next: Secret): Promise<boolean> {
    for (const end = performance.now() + LOCK; ; await delay(10 * LOOK_AGAIN)) {
      try {
        return await this.credentials.replace(old, next);
      } catch (error) {
        if (!isRefusal(error, 'unavailable') || performance.now() > end) throw error;
      }
    }
  }

  private async ask<T>(
    name: string,
    question: (server: OAuthServer, codeOf: (error: unknown) => string | undefined) => Promise<T>,
  ): Promise<T> {
    const client = this.client(name);
    const { OAuthServer, codeOf, refusalFrom } = await import('./oauth.js');
    const server = this.servers.get(name) ?? OAuthServer.find(client);
    this.servers.set(name, server);
    server.catch(() => this.servers.delete(name));
    try {
      return await question(await server, codeOf);
    } catch (error) {
      throw refusalFrom(error, name);
    }
  }

  private openTicket(account: string, login: string): Ticket {
    try {
      const ticket = JSON.parse(this.sealer.openText(login, account)) as Ticket;
      if (this.clock.now() < ticket.until) return ticket;
    } catch {
      // Told apart from an expired one, it would say nothing more of use.
    }
    throw new Refusal('invalid', 'That login has expired, or was not started in this account. Start again.');
  }
}
