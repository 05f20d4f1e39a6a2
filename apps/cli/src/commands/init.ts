import { readFile, writeFile } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import { examples } from '../arguments.js';
import { Failure, UsageError } from '../failure.js';
import { oneLine, quoted, show } from '../output.js';

/** By the name of their file in examples/. Each file's first command says how to try it. */
const EXAMPLES = {
  newsroom: 'an editor, a researcher and a writer',
  content: 'a sourced, fact-checked article from a brief',
  support: 'a thread per ticket, a reply that waits for you, and a JSON result',
  'code-review': 'two reviewers and a verdict on a diff',
  'morning-digest': 'one bot that reads your sources every weekday morning',
};

const LIST = Object.entries(EXAMPLES).map(([name, about]) => `  ${name.padEnd(16)}${about}`);

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a team file to start from')
    .argument('[file]', 'where to write it', 'team.yaml')
    .addOption(
      new Option('--example <name>', 'the team to start from').choices(Object.keys(EXAMPLES)).default('newsroom'),
    )
    .addHelpText('after', ['\nTeams:', ...LIST].join('\n'))
    .addHelpText('after', examples('muster init', 'muster init support.yaml --example support'))
    .action(async (file: string, { example }: { example: keyof typeof EXAMPLES }, command: Command) => {
      if (/\.json$/i.test(file)) throw new UsageError('The starter file is YAML. Give it a name that ends in .yaml.');
      const source = `examples/${example}.yaml`;
      const original = await readFile(new URL(source, import.meta.resolve('#package')), 'utf8');
      const text = original.replaceAll(source, () => quoted(file));
      await writeFile(file, text, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'EEXIST') throw error;
        throw new Failure(`${file} is already there, and was left as it is. Name another file: muster init other.yaml`);
      });
      const next = /^# {3}(.+)$/m.exec(text)?.[1];
      const others =
        command.getOptionValueSource('example') === 'default'
          ? ['\nFor another, add --example:', ...LIST.slice(1)]
          : [];
      show(command, { file }, () =>
        [`Wrote ${oneLine(file)}: ${EXAMPLES[example]}. Try it:`, `  ${next}`, ...others].join('\n'),
      );
    });
}
