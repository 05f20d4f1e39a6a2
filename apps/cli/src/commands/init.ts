import { readFile, writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { Failure, UsageError } from '../failure.js';
import { oneLine, quoted, show } from '../output.js';

const EXAMPLE = 'examples/newsroom.yaml';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a team file to start from')
    .argument('[file]', 'where to write it', 'team.yaml')
    .addHelpText('after', examples('muster init', 'muster init support.yaml'))
    .action(async (file: string, _, command: Command) => {
      if (/\.json$/i.test(file)) throw new UsageError('The starter file is YAML. Give it a name that ends in .yaml.');
      const example = await readFile(new URL(EXAMPLE, import.meta.resolve('#package')), 'utf8');
      const text = example.replace(EXAMPLE, () => quoted(file));
      await writeFile(file, text, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'EEXIST') throw error;
        throw new Failure(`${file} is already there, and was left as it is. Name another file: muster init other.yaml`);
      });
      const next = `muster run ${quoted(file)} "Write a short piece on EV batteries"`;
      show(command, { file }, () => `Wrote ${oneLine(file)}: an editor, a researcher and a writer. Try it:\n  ${next}`);
    });
}
