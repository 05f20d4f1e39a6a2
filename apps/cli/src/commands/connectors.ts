import { Option, type Command } from 'commander';
import type { OfAuth, SetCredential } from '#lib/client';
import { examples, portNumber } from '../arguments.js';
import { connected, withClient } from '../connection.js';
import { UsageError } from '../failure.js';
import { logIn, type LoginOptions } from '../login.js';
import { facts, oneLine, quoted, show, table, warn } from '../output.js';
import { readKey, type KeySource } from '../secrets.js';

type SecretOptions = KeySource & LoginOptions;
type Whose = Pick<OfAuth, 'agent' | 'team'>;
type Placement = Pick<SetCredential, 'header' | 'scheme' | 'query'>;

export function addConnectorCommands(program: Command): void {
  addCredentialCommands(program);
  addAuthCommands(program);
}

function withSecretOptions(command: Command): Command {
  const login = new Option(
    '--oauth [client]',
    "log in instead, with the operator's client (default: of the same name)",
  );
  return command
    .option('--key-env <variable>', 'take the key from this environment variable')
    .addOption(new Option('--key-stdin', 'take it from standard input, or ask for it (default)').conflicts('keyEnv'))
    .addOption(login.conflicts(['keyEnv', 'keyStdin', 'url', 'header', 'scheme', 'query']))
    .addOption(
      new Option('--browser', 'log in with a browser on this machine (PKCE), not by device code').implies({
        oauth: true,
      }),
    )
    .option('--port <port>', 'where on 127.0.0.1 that browser returns to (default: any)', portNumber);
}

async function keyFrom({ keyEnv }: KeySource): Promise<string> {
  return (await readKey({ keyEnv, keyStdin: true })) ?? '';
}

function addCredentialCommands(program: Command): void {
  const credentials = program
    .command('credential')
    .description('store the secrets that HTTP tools and MCP servers name')
    .addHelpText(
      'after',
      examples(
        'muster credential set shop --url https://api.shop.example',
        'muster credential set search --url api.search.example --header X-Api-Key --key-env SEARCH_KEY',
        'muster credential set github && muster credential grant reviewers github',
      ),
    );

  const set = credentials
    .command('set <name>')
    .description('store one, or replace its secret')
    .option('--url <url...>', 'the hosts, or beginnings of URLs, that it may be sent to')
    .option('--header <name>', 'the header that it is sent in (default: Authorization)')
    .option('--scheme <word>', 'what precedes it there, such as Basic (default: Bearer in Authorization)')
    .option('--query <name>', 'a query parameter, in place of a header');
  withSecretOptions(set).action(
    async (name: string, options: SecretOptions & Placement & { url?: string[] }, command: Command) => {
      if (options.oauth) return logIn(command, { credential: name }, options);
      const { url: urls, header, scheme, query } = options;
      const input = { name, urls, header, scheme, query, secret: await keyFrom(options) };
      const line = await withClient(command, (client) => client.call('credential.set', input));
      const places = [...line.urls, ...line.servers].join(', ');
      const nowhere = 'nowhere yet: give --url, or for a stdio server run: muster credential grant TEAM SERVER';
      show(command, line, () => oneLine(`Stored ${name}. It may go ${places ? `to ${places}` : nowhere}`));
    },
  );

  credentials
    .command('list')
    .description('list them, and where each may go')
    .action(
      connected(async ({ client, show }) => {
        const list = await client.call('credential.list', {});
        const rows = list.items.map(({ name, client, urls, servers, problem }) => [
          name,
          client ? 'login' : 'key',
          problem ?? ([...urls, ...servers].join(', ') || 'nowhere'),
        ]);
        show(list, () => table(['name', 'kind', 'may go to'], rows, 'No credentials. See: muster credential --help'));
      }),
    );

  credentials
    .command('remove <name>')
    .description('remove one')
    .action(
      connected(async ({ client, show }, name: string) =>
        show(await client.call('credential.remove', { name }), () => `Removed ${oneLine(name)}.`),
      ),
    );

  for (const [verb, granted, description] of [
    ['grant', true, 'let a stdio MCP server, as it is now declared, have the credentials that it names'],
    ['revoke', false, 'take that back'],
  ] as const) {
    credentials
      .command(`${verb} <team> <server>`)
      .description(description)
      .action(
        connected(async ({ client, show }, team: string, server: string) => {
          const grant = await client.call('credential.grant', { team, server, granted });
          show(grant, () =>
            facts({
              [granted ? 'Granted' : 'Revoked']: grant.credentials.join(', '),
              Command: grant.command.map(quoted).join(' '),
              Hosts: grant.hosts.join(', ') || 'none',
            }),
          );
          grant.warnings.forEach(warn);
        }),
      );
  }
}

/** An agent may be given by its address, `team/name`. */
function whose({ agent, team }: Whose): Whose {
  if (!agent?.includes('/')) return { agent, team };
  if (team !== undefined) throw new UsageError('Give the team either in --agent or in --team.');
  return { team: agent.slice(0, agent.indexOf('/')), agent: agent.slice(agent.indexOf('/') + 1) };
}

function addAuthCommands(program: Command): void {
  const auth = program
    .command('auth')
    .description("give the account, or one agent, a key or a login for a model's provider")
    .addHelpText(
      'after',
      examples(
        'muster auth add anthropic',
        'muster auth add openai --agent newsroom/researcher --key-env RESEARCH_KEY',
        'muster auth add gateway --oauth',
      ),
    );
  const ofProvider = (verb: string, description: string): Command =>
    auth
      .command(`${verb} <provider>`)
      .description(description)
      .option('--agent <name>', "the agent whose own it is (default: the account's)")
      .option('--team <team>', "that agent's team (default: default)");

  withSecretOptions(ofProvider('add', 'store a key, or log in')).action(
    async (provider: string, options: SecretOptions & Whose, command: Command) => {
      const target = { provider, ...whose(options) };
      if (options.oauth) return logIn(command, target, options);
      const key = await keyFrom(options);
      const done = await withClient(command, (client) => client.call('auth.add', { ...target, key }));
      show(command, done, () => oneLine(`Stored the key of ${options.agent ?? 'the account'} for ${provider}.`));
    },
  );

  auth
    .command('list')
    .description('list the keys and logins')
    .action(
      connected(async ({ client, show }) => {
        const list = await client.call('auth.list', {});
        const rows = list.items.map(({ provider, team, agent, client, problem }) => [
          provider,
          agent === undefined ? 'the account' : `${team}/${agent}`,
          client ? 'login' : 'key',
          problem,
        ]);
        show(list, () => table(['provider', 'for', 'kind', 'problem'], rows, 'None. See also: muster provider list'));
      }),
    );

  ofProvider('remove', 'remove a key or a login').action(
    connected(async ({ client, show }, provider: string, options: Whose) =>
      show(await client.call('auth.remove', { provider, ...whose(options) }), () => 'Removed.'),
    ),
  );
}
