import { Argument, Option, type Command } from 'commander';
import type { AddProvider, AliasLine, ProviderLine } from '#lib/client';
import { examples, wholeNumber } from '../arguments.js';
import { connected, withClient } from '../connection.js';
import { findingsText } from '../findings.js';
import { oneLine, show, table, warn } from '../output.js';
import { readKey, type KeySource } from '../secrets.js';

type Alias = AliasLine['alias'];

interface ProviderOptions extends KeySource, Pick<AddProvider, 'kind' | 'url' | 'concurrency'> {
  contextWindow?: number;
  maxOutput?: number;
}

export function addProviderCommands(program: Command): void {
  const providers = program
    .command('provider')
    .description('add the services and endpoints that models run on')
    .addHelpText(
      'after',
      examples(
        'muster provider add anthropic --key-stdin',
        'muster provider add ollama --url http://127.0.0.1:11434/v1 --context-window 32768',
        'muster provider add router --url https://openrouter.ai/api/v1 --key-env OPENROUTER_API_KEY',
      ),
    );

  providers
    .command('add <name>')
    .description('add a provider, or replace all of its settings')
    .option('--kind <api>', 'anthropic, openai, google or compatible (default: its name if that is one, or compatible)')
    .option('--url <url>', "the base URL (default: the maker's own)")
    .option('--key-env <variable>', 'take the key from this environment variable')
    .addOption(new Option('--key-stdin', 'take the key from standard input, or ask for it').conflicts('keyEnv'))
    .option('--context-window <tokens>', 'what a request and its answer may have together', wholeNumber)
    .option('--max-output <tokens>', 'what one answer may have', wholeNumber)
    .option('--concurrency <calls>', 'calls at once, on each node', wholeNumber)
    .action(async (name: string, options: ProviderOptions, command: Command) => {
      const { kind, url, concurrency, contextWindow: context_window, maxOutput: max_output } = options;
      const provider = { name, kind, url, concurrency, context_window, max_output, key: await readKey(options) };
      const added = await withClient(command, (client) => client.call('provider.add', provider));
      show(command, added, () =>
        oneLine(`Added ${name}. Its models are ${name}/MODEL. See which is the default: muster model list`),
      );
    });

  providers
    .command('list')
    .description('list the providers that the account can use')
    .action(
      connected(async ({ client, show }) => {
        const list = await client.call('provider.list', {});
        show(list, () => providersTable(list.items));
      }),
    );

  providers
    .command('remove <name>')
    .description('remove a provider, and its key')
    .action(
      connected(async ({ client, show }, name: string) =>
        show(await client.call('provider.remove', { name }), () => `Removed ${oneLine(name)}.`),
      ),
    );
}

export function addModelCommands(program: Command): void {
  const models = program
    .command('model')
    .description("choose and try the account's models")
    .addHelpText('after', examples('muster model set default ollama/qwen3', 'muster model check ollama/qwen3'));
  const alias = new Argument('<alias>', 'default serves the agents that name no model');
  alias.choices(['default', 'strong', 'standard']);

  const set = connected(async ({ client, show }, alias: Alias, model: string | undefined) => {
    const line = await client.call('model.set', { alias, model });
    show(line, () => oneLine(`${alias} is now ${line.model ?? 'no model'}.`));
    if (model && line.problem) warn(line.problem);
  });
  models
    .command('set')
    .description('say which model an alias stands for')
    .addArgument(alias)
    .argument('<model>', 'provider/name, or scripted')
    .action(set);
  models
    .command('unset')
    .description('leave an alias to its default again')
    .addArgument(alias)
    .action((alias: Alias, _, command: Command) => set.call(command, alias, undefined));

  models
    .command('list')
    .description('show what default, strong and standard stand for')
    .action(
      connected(async ({ client, show }) => {
        const list = await client.call('model.list', {});
        const rows = list.items.map((line) => [
          line.alias,
          line.model ?? 'none',
          line.set ? 'yes' : 'no',
          line.problem,
        ]);
        show(list, () => table(['alias', 'model', 'set', 'problem'], rows));
      }),
    );

  models
    .command('check [model]')
    .description('try a model with a few real calls, which its provider may charge for')
    .option('--window', 'also send a prompt that nearly fills its context window (default: for compatible endpoints)')
    .option('--no-window', 'do not send that prompt')
    .action(
      connected(async ({ client, show }, model: string | undefined, { window }: { window?: boolean }) => {
        const report = await client.call('model.check', { model, window });
        show(report, () => `${oneLine(report.model)}\n${findingsText(report.checks)}`);
        if (report.checks.some(({ ok }) => !ok)) process.exitCode = 1;
      }),
    );
}

function providersTable(providers: ProviderLine[]): string {
  return table(
    ['name', 'kind', 'from', 'key', 'window', 'url'],
    providers.map((p) => [p.name, p.kind, p.source, p.has_key ? 'yes' : 'no', p.context_window, p.problem ?? p.url]),
    'No providers. See: muster provider --help',
  );
}
