import { Option, type Command } from 'commander';
import { examples, jsonValue, textFrom, wholeNumber } from '../arguments.js';
import { connected } from '../connection.js';
import { UsageError } from '../failure.js';
import { localTime, pageFor, showList } from '../lists.js';
import { jsonText, oneLine } from '../output.js';
import type { Json } from '#lib/json';

interface KeyOptions {
  thread?: string;
  ifVersion?: number;
  text?: boolean;
}

export function addStateCommands(program: Command): void {
  const state = program
    .command('state')
    .description('read and write the versioned state that a team shares')
    .addHelpText(
      'after',
      examples(
        `muster state put newsroom style '{"words": 200}'`,
        'muster state put newsroom brief - --text --if-version 0 < brief.md',
        'muster state history newsroom style',
      ),
    );
  const ofKey = (usage: string, description: string): Command =>
    state.command(usage).description(description).option('--thread <name>', 'for a key that belongs to one thread');
  const ifVersion = new Option('--if-version <version>', 'only if the key is at this version; 0 if it must be new');
  ifVersion.argParser(wholeNumber);

  state
    .command('list <team>')
    .description('list the keys')
    .action(
      connected((session, team: string) =>
        showList(session, session.client.all('state.list', { team, ...pageFor(session) }), 'No keys.', {
          key: (line) => line.key,
          version: (line) => line.version,
          by: (line) => line.by,
          thread: (line) => line.thread,
        }),
      ),
    );

  ofKey('get <team> <key>', "print a key's value, as JSON").action(
    connected(async ({ client, show }, team: string, key: string, { thread }: KeyOptions) => {
      const entry = await client.call('state.get', { team, key, thread });
      show(entry, () => jsonText(entry.value, 2));
    }),
  );

  ofKey('put <team> <key> <value>', 'write a JSON value (- reads standard input)')
    .option('--text', 'store the value as text, without reading it as JSON')
    .addOption(ifVersion)
    .action(
      connected(async ({ client, show }, team: string, key: string, given: string, options: KeyOptions) => {
        const { thread, text, ifVersion: expected_version } = options;
        const written = await textFrom(given);
        const value = text ? written : valueFrom(written);
        const entry = await client.call('state.put', { team, key, value, thread, expected_version });
        show(entry, () => `${oneLine(key)} is at version ${entry.version}.`);
      }),
    );

  ofKey('delete <team> <key>', 'delete a key; its earlier versions stay readable')
    .addOption(ifVersion)
    .action(
      connected(async ({ client, show }, team: string, key: string, { thread, ifVersion }: KeyOptions) => {
        const done = await client.call('state.delete', { team, key, thread, expected_version: ifVersion });
        show(done, () => `Deleted ${oneLine(key)}.`);
      }),
    );

  ofKey('history <team> <key>', "list a key's versions, newest first").action(
    connected((session, team: string, key: string, { thread }: KeyOptions) =>
      showList(
        session,
        session.client.all('state.history', { team, key, thread, newest_first: true, ...pageFor(session) }),
        'No versions.',
        {
          version: (entry) => entry.version,
          time: (entry) => localTime(entry.time),
          by: (entry) => entry.by,
          value: (entry) => (entry.deleted ? '(deleted)' : JSON.stringify(entry.value)),
        },
      ),
    ),
  );
}

function valueFrom(written: string): Json {
  try {
    return jsonValue(written);
  } catch (error) {
    throw new UsageError(`The value cannot be read. ${(error as Error).message} To store it as text, add --text.`);
  }
}
