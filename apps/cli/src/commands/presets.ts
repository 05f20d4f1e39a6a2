import { pipeline } from 'node:stream/promises';
import { InvalidArgumentError, type Command } from 'commander';
import type { CredentialGrant, MusterClient, OfPreset } from '#lib/client';
import { examples, wholeNumber } from '../arguments.js';
import { confirm } from '../confirming.js';
import { connected, type Session } from '../connection.js';
import { saveWhole } from '../files/saving.js';
import { upload } from '../files/sending.js';
import { showList } from '../lists.js';
import { count, oneLine, quoted, warn } from '../output.js';
import { addressOf, asksText, contentsText, presetText } from '../presets/showing.js';

const PRESET = ['<preset>', 'PUBLISHER/NAME, or PUBLISHER/NAME@VERSION', presetAddress] as const;

/** A preset's name has neither "/" nor "@", and an account's may have both. */
function presetAddress(given: string): OfPreset {
  const [, publisher, preset, version] = /^(.+)\/([^/@]+)(?:@([^/]*))?$/s.exec(given) ?? [];
  if (!publisher || !preset)
    throw new InvalidArgumentError('Write PUBLISHER/NAME, as "muster preset list" shows it, such as main/newsroom.');
  return { publisher, preset, version: version === undefined ? undefined : wholeNumber(version) };
}

function grant(given: string, earlier: CredentialGrant[] = []): CredentialGrant[] {
  const [name = '', credential = name] = given.split('=');
  return [...earlier, { name, credential }];
}

export function addPresetCommands(program: Command): void {
  const presets = program
    .command('preset')
    .description('publish teams, and install those that others have published')
    .addHelpText(
      'after',
      examples(
        'muster preset publish newsroom',
        'muster preset list support',
        'muster preset install main/newsroom --as blog',
        'muster preset export main/newsroom --out newsroom.preset.json',
      ),
    );

  presets
    .command('publish <team>')
    .description('show what would go out, then freeze the team as a preset for every account on the server')
    .option('--name <name>', "the preset's name (default: the team's)")
    .option('--memory', "include the members' private notes")
    .option('--preview', 'only show what would go out')
    .option('--yes', 'publish without asking')
    .action(connected(publish));

  presets
    .command('list [words...]')
    .description('browse the presets of all accounts, or search them')
    .option('--own', "only this account's")
    .action(
      connected((session, words: string[], { own }: { own?: boolean }) =>
        showList(session, session.client.all('preset.list', { search: words.join(' '), own }), 'No presets.', {
          preset: (line) => `${line.publisher}/${line.name}`,
          version: (line) => line.version,
          members: (line) => line.members.length,
          'seen by': (line) => (line.shared ? 'all' : 'you'),
          description: (line) => line.description,
        }),
      ),
    );

  presets
    .command('get')
    .argument(...PRESET)
    .description('show a preset and the tools, hosts, commands and credentials that it asks for')
    .option('--contents', 'show its team file and memory too')
    .action(
      connected(async ({ client, show }, address: OfPreset, { contents }: { contents?: boolean }) => {
        const view = await client.call('preset.get', { ...address, contents });
        const more = view.contents ? `\n\n${await contentsText(view.contents)}` : '';
        show(view, () => presetText(view) + more);
      }),
    );

  presets
    .command('install')
    .argument(...PRESET)
    .description('show what a preset asks for, then make an independent copy of it')
    .option('--as <team>', "the new team's name (default: the preset's, with a number if that is taken)")
    .option('--grant <name[=yours]>', 'give it a credential of yours in place of one that it asks for', grant)
    .option('--yes', 'install without asking')
    .action(connected(install));

  presets
    .command('unpublish')
    .argument(...PRESET)
    .description('delete a preset of yours, or one version of it; installed copies stay')
    .action(
      connected(async ({ client, show }, address: OfPreset) => {
        const which = address.version === undefined ? 'every version' : `version ${address.version}`;
        show(
          await client.call('preset.unpublish', address),
          () => `Unpublished ${which} of ${oneLine(address.preset)}.`,
        );
      }),
    );

  presets
    .command('export')
    .argument(...PRESET)
    .description('save a preset as one file')
    .requiredOption('--out <file>', 'where to save it')
    .option('--force', 'replace the file if it exists')
    .action(
      connected(async ({ client, show }, address: OfPreset, { out, force }: { out: string; force?: boolean }) => {
        await saveWhole(out, force, (output) => pipeline(partsOf(client, address), output));
        show({ file: out }, () => `Saved ${oneLine(out)}. On another server: muster preset import ${quoted(out)}`);
      }),
    );

  presets
    .command('import <file>')
    .description('take in a preset file, as a preset that only this account sees')
    .action(
      connected(async ({ client, show }, file: string) => {
        const line = await client.call('preset.import', { upload: await upload(client, file) });
        const address = addressOf(line);
        show(line, () => `Imported ${oneLine(address)}. Install it: muster preset install ${quoted(address)}`);
      }),
    );
}

async function publish(
  session: Session,
  team: string,
  { name, memory, preview: only, yes }: { name?: string; memory?: boolean; preview?: boolean; yes?: boolean },
): Promise<void> {
  const { client, show } = session;
  const preview = await client.call('preset.preview', { team, name, memory });
  const text = `${await contentsText(preview.contents)}\n\n${asksText(preview.asks)}`;
  if (only) return show(preview, () => text);
  if (!yes) await confirm(text, 'Publish this to every account on the server?');
  const line = await client.call('preset.publish', { team, name, memory, digest: preview.digest });
  const notes = line.notes > 0 ? `${count(line.notes, 'note')} of memory` : 'no memory';
  show(line, () => `Published ${oneLine(addressOf(line))}: ${count(line.members.length, 'member')}, ${notes}.`);
}

async function install(
  { client, show }: Session,
  address: OfPreset,
  { as, grant: grants, yes }: { as?: string; grant?: CredentialGrant[]; yes?: boolean },
): Promise<void> {
  const view = await client.call('preset.get', address);
  const { version, digest: accept } = view;
  if (!yes) await confirm(presetText(view, grants), 'Install it?');
  const installed = await client.call('preset.install', { ...address, version, accept, as, grants });
  const done = `Installed ${oneLine(addressOf(view))} as the team ${oneLine(installed.team)}.`;
  show(installed, () => (yes ? `${presetText(view, grants)}\n\n${done}` : done));
  installed.warnings.forEach(warn);
}

async function* partsOf(client: MusterClient, address: OfPreset): AsyncGenerator<Buffer> {
  let { version } = address;
  for (let offset: number | null = 0; offset !== null;) {
    const part: { version: number; data: string; next: number | null } = await client.call('preset.export', {
      ...address,
      version,
      offset,
    });
    ({ version, next: offset } = part);
    yield Buffer.from(part.data, 'base64');
  }
}
