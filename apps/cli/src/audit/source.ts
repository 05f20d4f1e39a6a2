import type { Command } from 'commander';
import type { InputOf, OutputOf } from '#lib/api';
import type * as Audit from '#lib/audit';
import type { MusterClient } from '#lib/client';
import { withClient } from '../connection.js';
import { UsageError } from '../failure.js';

type Reading =
  'audit.log' | 'audit.show' | 'audit.diff' | 'audit.why' | 'audit.prompt' | 'audit.verify' | 'audit.replay';

/** A team on a server, or its export. The same code answers for both. */
export interface Source {
  team: string;
  ask<Name extends Reading>(name: Name, input: Omit<InputOf<Name>, 'team'>): Promise<OutputOf<Name>>;
  /** Only for a live team. */
  client?: MusterClient;
}

async function fileSource(path: string, key: string | undefined): Promise<Source> {
  const [audit, { check, operations }] = await Promise.all([import('#lib/audit'), import('#lib/api')]);
  const file: Audit.ExportFile = await audit.ExportFile.open(path);
  const answers: { [Name in Reading]: (input: InputOf<Name>) => Promise<OutputOf<Name>> } = {
    'audit.log': (input) => audit.timeline(file, input),
    'audit.show': ({ at }) => audit.show(file, at),
    'audit.diff': ({ from, to }) => audit.diff(file, from, to),
    'audit.why': ({ seq }) => audit.why(file, seq),
    'audit.prompt': ({ seq }) => audit.rebuildPrompt(file, seq),
    'audit.verify': () => file.verify(key),
    'audit.replay': ({ set }) => audit.replayTeam(file, set),
  };
  return {
    team: path,
    async ask(name, input) {
      try {
        const checked = check<object>(operations[name].input, { ...input, team: 'export' });
        return await file.distrust(answers[name](checked as never));
      } catch (error) {
        throw (error as { code?: string }).code === 'invalid' ? new UsageError((error as Error).message) : error;
      }
    },
  };
}

/**
 * Declares a command that reads `TEAM` or `--file FILE`, and then takes `operands`, of which those in square brackets
 * may be left out. Commander cannot make a first argument depend on an option, so they are counted here.
 */
export function reading<Options>(
  parent: Command,
  name: string,
  operands: string[],
  action: (source: Source, given: string[], options: Options, command: Command) => Promise<void>,
): Command {
  const usage = ['<team> | --file <export>', ...operands].join(' ');
  const command = parent
    .command(name)
    .argument('[team]')
    .usage(`[options] ${usage}`)
    .allowExcessArguments()
    .option('--file <export>', 'read an export in place of a team, with no server');
  for (const operand of operands) command.argument(operand.replace(/^<(.*)>$/, '[$1]'));
  return command.action(async () => {
    const options = command.opts<{ file?: string; key?: string }>();
    const [team, ...given] = options.file === undefined ? command.args : [options.file, ...command.args];
    const needed = operands.filter((operand) => operand.startsWith('<')).length;
    if (team === undefined || given.length < needed || given.length > operands.length)
      throw new UsageError(`Usage: muster audit ${name} ${usage}`);
    const run = (source: Source): Promise<void> => action(source, given, options as Options, command);
    if (options.file !== undefined) return run(await fileSource(options.file, options.key));
    return withClient(command, (client) =>
      run({ team, client, ask: (operation, input) => client.call(operation, { ...input, team } as never) }),
    );
  });
}
