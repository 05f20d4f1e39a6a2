import type { Command } from 'commander';
import type { CreateToken } from '#lib/client';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { localTime, showList } from '../lists.js';
import { oneLine, shownOnce } from '../output.js';

export function addTokenCommands(program: Command): void {
  const tokens = program
    .command('token')
    .description('make and revoke API tokens')
    .addHelpText(
      'after',
      examples(
        'muster token create website --role service',
        'muster token create legal-bot --role agent --team newsroom --agent legal',
      ),
    );

  tokens
    .command('create <name>')
    .description('make a token, and print it once')
    .requiredOption('--role <role>', 'owner, member, service, viewer or agent')
    .option('--team <team>', 'for the role agent: the team of the member that it serves')
    .option('--agent <member>', 'for the role agent: that member')
    .option('--account <name>', 'another account, for the operator alone')
    .action(
      connected(async (session, name: string, options: Omit<CreateToken, 'name'>) => {
        const made = await session.client.call('token.create', { name, ...options });
        session.show(made, () =>
          shownOnce(`Made the ${made.role} token ${made.id} for ${made.name}.`, 'It', made.token),
        );
      }),
    );

  tokens
    .command('list')
    .description('list the tokens that are not revoked')
    .action(
      connected((session) =>
        showList(session, session.client.all('token.list', {}), 'No tokens.', {
          id: (token) => token.id,
          role: (token) => (token.agent ? `${token.role} (${token.team}/${token.agent})` : token.role),
          created: (token) => localTime(token.created_at),
          name: (token) => token.name,
        }),
      ),
    );

  tokens
    .command('revoke <id>')
    .description('revoke a token')
    .action(
      connected(async ({ client, show }, id: string) =>
        show(await client.call('token.revoke', { id }), () => `Revoked ${oneLine(id)}.`),
      ),
    );
}

export function addAccountCommands(program: Command): void {
  const accounts = program
    .command('account')
    .description("manage the installation's accounts, as its operator")
    .addHelpText('after', examples('muster account create acme'));

  accounts
    .command('create <name>')
    .description("make an account, and print its owner's token once")
    .action(
      connected(async (session, name: string) => {
        const made = await session.client.call('account.create', { name });
        session.show(made, () => shownOnce(`Made the account ${made.name}.`, "Its owner's token", made.token));
      }),
    );

  accounts
    .command('list')
    .description('list the accounts')
    .action(
      connected((session) =>
        showList(session, session.client.all('account.list', {}), 'No accounts.', {
          id: (account) => account.id,
          created: (account) => localTime(account.created_at),
          name: (account) => account.name,
        }),
      ),
    );
}
