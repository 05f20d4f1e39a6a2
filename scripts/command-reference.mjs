// The page of all commands, from their declarations.
import { program } from '../dist/apps/cli/src/program.js';
import { code, groups, page, prose, table } from './markdown.mjs';

const help = program.createHelp();

function rowsOf(command, path = []) {
  const words = [...path, command.name()];
  const verbs = help.visibleCommands(command).filter((verb) => verb.name() !== 'help');
  const inputs = command.registeredArguments.map((input) => {
    const name = input.name().toUpperCase() + (input.variadic ? '...' : '');
    return input.required ? name : `[${name}]`;
  });
  const options = command.options.filter(({ hidden }) => !hidden).map(({ long }) => code(long));
  const row = [code([...words, ...inputs].join(' ')), prose(command.description()), options.join(' ')];
  return [...(verbs.length === 0 || inputs.length > 0 ? [row] : []), ...verbs.flatMap((verb) => rowsOf(verb, words))];
}

export function commandReference() {
  return page(
    'Commands',
    '`--help` explains each option and gives examples, and [CLI](cli.md) covers what all commands share.',
    ...groups(program.commands, (command) => command.helpGroup()).flatMap(([group, commands]) => [
      `## ${group.replace(/:$/, '')}`,
      table(
        ['`muster …`', 'does', 'options'],
        commands.flatMap((command) => rowsOf(command)),
      ),
    ]),
  );
}
