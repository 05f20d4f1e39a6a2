// The page of all commands, from their declarations.
import { program } from '../dist/apps/cli/src/program.js';

const help = program.createHelp();
const cell = (text) => text.replace(/[|<>*_]/g, '\\$&').replaceAll('\n', ' ');

function rowsOf(command, path) {
  const words = [...path, command.name()];
  const verbs = help.visibleCommands(command).filter((verb) => verb.name() !== 'help');
  const inputs = command.registeredArguments.map((input) => {
    const name = input.name().toUpperCase() + (input.variadic ? '...' : '');
    return input.required ? name : `[${name}]`;
  });
  const options = command.options.filter(({ hidden }) => !hidden).map(({ long }) => `\`${long}\``);
  const row = `| \`${[...words, ...inputs].join(' ')}\` | ${cell(command.description())} | ${options.join(' ')} |`;
  return [...(verbs.length === 0 || inputs.length > 0 ? [row] : []), ...verbs.flatMap((verb) => rowsOf(verb, words))];
}

export function commandReference() {
  const groups = new Map();
  for (const command of program.commands)
    groups.set(command.helpGroup(), [...(groups.get(command.helpGroup()) ?? []), ...rowsOf(command, [])]);
  return [
    '# Commands',
    '`npm run generate` writes this page. `--help` explains each option and gives examples, and [CLI](cli.md) covers what all commands share.',
    ...[...groups].flatMap(([group, rows]) => [
      `## ${group.replace(/:$/, '')}`,
      ['<!-- prettier-ignore -->', '| `muster …` | does | options |', '| --- | --- | --- |', ...rows].join('\n'),
    ]),
  ].join('\n\n');
}
