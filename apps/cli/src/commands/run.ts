import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import type { Command } from 'commander';
import { examples, textFrom } from '../arguments.js';
import { working } from '../connection.js';
import { converse } from '../conversation/watch.js';
import { UsageError } from '../failure.js';
import { download, filesOf } from '../files/fetching.js';
import { attachments, attachOption } from '../files/sending.js';
import { count, oneLine, paint, print, wantsJson, warn } from '../output.js';
import { withMessageOptions, type MessageOptions } from './chat.js';

type RunOptions = MessageOptions & { attach?: string[]; out?: string };

export function addRunCommand(program: Command): void {
  withMessageOptions(program.command('run'), 'a new one')
    .summary('apply a team file, post a message and watch the team work')
    .description(
      'Applies a team file, posts a message and shows the conversation until it ends. Ctrl-C stops it.\n' +
        'Exits with 0 if the chain settled; 1 if it failed, was bounded or stopped, or waits for a person; ' +
        '2 for bad usage or a bad file.',
    )
    .argument('<file>', 'a team file in YAML or JSON')
    .argument('<message>', 'what to ask of the team; - reads it from standard input')
    .addOption(attachOption())
    .option('--out <folder>', 'save the files that the team makes or changes in its workspace')
    .addHelpText(
      'after',
      examples(
        'muster run team.yaml "Write a short piece on EV batteries"',
        'muster run team.yaml "Shorter, please" --thread run-5f3a9c1e',
        'muster run team.yaml "Chart these figures" --attach sales.csv --out results',
        'git diff | muster run team.yaml - --to writer --json',
      ),
    )
    .action(run);
}

async function run(this: Command, path: string, message: string, options: RunOptions): Promise<void> {
  const { readTeamFile } = await import('#lib/team-file');
  const file = await readTeamFile(path);
  const text = await textFrom(message);
  if (!text.trim()) throw new UsageError('The message is empty. Say what the team should do.');
  // Transcripts and cooldowns belong to a thread, so in a new one no earlier run is felt.
  const { thread = `run-${randomBytes(4).toString('hex')}`, to, metadata, outputSchema, out } = options;
  if (out !== undefined) await requireFolder(out);

  await working(async (session) => {
    const { client } = session;
    const sent = await attachments(client, options.attach);
    const { name: team, changes, warnings } = await client.call('team.apply', file);
    warnings.forEach(warn);
    const changed = changes.includes('created the team') ? [] : changes;
    const where = session.url() ? [`on ${session.url()}`] : [];
    if (!wantsJson(this)) print(paint('dim', oneLine([team, `thread ${thread}`, ...where, ...changed].join(' · '))));
    const before = new Map(out === undefined ? [] : (await filesOf(client, team)).map((f) => [f.path, f.version]));
    await converse(session, { team, text, thread, to, attachments: sent, metadata, output_schema: outputSchema });
    if (out === undefined) return;
    const made = (await filesOf(client, team)).filter(({ path, version }) => before.get(path) !== version);
    const paths = made.map(({ path }) => path).filter((path) => !path.startsWith('attachments/'));
    const saved = await download(client, team, paths, out);
    if (!wantsJson(this)) print(paint('dim', oneLine(`Saved ${count(saved.length, 'file')} in ${out}.`)));
  }).call(this);
}

/** Before the run, so that nothing is spent on files that cannot be saved. */
async function requireFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error: Error) => {
    throw new UsageError(`--out must name a folder: ${error.message}.`);
  });
}
