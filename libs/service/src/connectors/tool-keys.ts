import { isWithin, redactor, sign, type Redact } from '#lib/connectors';
import type { Send } from '#lib/network';
import { Refusal } from '#lib/rules';
import { fold } from '#lib/team';
import { FIRST_ACCOUNT } from '../access/roles.js';
import { accountSenders } from '../access/urls.js';
import type { Parts } from '../parts.js';
import { secretOf, type Credential } from './credentials.js';
import { loggedOut } from './logins.js';

/** A call's own deadline ends it. */
const NO_STALL = 0;
/** How many secrets of an account are still taken out of results after they were replaced or removed. */
const REMEMBERED = 50;

/** The only way from a credential's name to its secret, for tools. It holds each to its owner's terms. */
export class ToolKeys {
  private readonly senderFor: (account: string) => Send;
  private readonly used = new Map<string, Set<string>>();
  private readonly redactors = new Map<string, { of: string; redact: Redact }>();

  /** `operators` are the secrets in the operator's own file. */
  constructor(
    private readonly parts: Parts,
    private readonly operators: string[],
  ) {
    this.senderFor = accountSenders(NO_STALL, parts.models.guard);
  }

  /** Refuses unless the credential is there, and meant for this URL. */
  async forUrl(account: string, name: string, url: URL): Promise<Credential> {
    const credential = await this.find(account, name, ` --url ${url.origin}`);
    const { urls = [] } = credential.terms;
    if (isWithin(url, urls)) return credential;
    const meant = urls.length > 0 ? `only to ${urls.join(', ')}` : 'to no URL';
    throw new Refusal(
      'forbidden',
      `The credential ${name} may be sent ${meant}, so not to ${url.origin}${url.pathname}.`,
    );
  }

  /** Refuses unless the credential was granted to this very definition of a stdio server. */
  async forServer(
    account: string,
    name: string,
    team: string,
    server: { name: string; digest: string },
  ): Promise<string> {
    const credential = await this.find(account, name, '');
    const grant = credential.terms.grants?.find((given) => given.team === fold(team) && given.server === server.name);
    if (grant?.digest === server.digest) return this.note(account, secretOf(credential).value);
    const why = grant ? 'has changed since it was granted' : 'was not granted';
    const command = `muster credential grant ${JSON.stringify(team)} ${server.name}`;
    throw new Refusal(
      'forbidden',
      `This server ${why} the credential ${name}. If you trust its command, run: ${command}`,
    );
  }

  /** A `fetch` for an account's tool, which adds the credential if one is named. `byOperator` lifts the address guard. */
  sender(account: string, name: string | undefined, byOperator = false): Send {
    const send = this.senderFor(byOperator ? FIRST_ACCOUNT : account);
    if (name === undefined) return send;
    return async (target, init) => {
      const credential = await this.forUrl(account, name, new URL(target));
      const attempt = async (refused?: string): Promise<{ token: string; response: Response }> => {
        const token = this.note(account, await this.parts.logins.token(credential, refused));
        const [url, headers] = [new URL(target), new Headers(init.headers)];
        sign(url, headers, token, credential.terms);
        return { token, response: await send(url.href, { ...init, headers: [...headers] }) };
      };
      const { token, response } = await attempt();
      if (response.status !== 401 || !credential.secret?.refresh) return response;
      await response.body?.cancel();
      return (await attempt(token)).response;
    };
  }

  /** It knows all of the account's secrets for tools, since one tool may read what another has sent. */
  async redactor(account: string): Promise<Redact> {
    // A call that has taken effect must not fail for this. The secret that it sent is among those used.
    const stored = await this.parts.credentials.list(account, 'tool').catch(() => []);
    const values = stored.flatMap(({ secret }) => secret?.value ?? []);
    const secrets = [...new Set([...this.operators, ...values, ...(this.used.get(account) ?? [])])];
    const of = secrets.join('\0');
    const known = this.redactors.get(account);
    if (known?.of === of) return known.redact;
    const redact = redactor(secrets);
    this.redactors.set(account, { of, redact });
    return redact;
  }

  private async find(account: string, name: string, hint: string): Promise<Credential> {
    const credential = (await this.parts.credentials.list(account, 'tool')).find((other) => other.name === name);
    if (!credential)
      throw new Refusal(
        'not_found',
        `There is no credential ${name}. Store it with: muster credential set ${name}${hint}`,
      );
    if (secretOf(credential).ended) throw new Refusal('conflict', loggedOut(credential));
    return credential;
  }

  private note(account: string, secret: string): string {
    const others = [...(this.used.get(account) ?? [])].filter((other) => other !== secret);
    this.used.set(account, new Set([...others.slice(1 - REMEMBERED), secret]));
    return secret;
  }
}
