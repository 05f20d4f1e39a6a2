import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { Verification } from '#lib/api';
import type { MusterClient } from '#lib/client';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { UsageError } from '../failure.js';
import { saveWhole } from '../files/saving.js';
import { count, facts, indented, oneLine, paint, safe, show } from '../output.js';
import { wrapped } from '../wrapping.js';
import { reading } from './source.js';
import { moment, replayText } from './timeline.js';

async function* exportOf(client: MusterClient, team: string, forTerminal: boolean): AsyncGenerator<string> {
  for (let after: string | null | undefined; after !== null;) {
    const { items, next } = await client.call('audit.export', { team, after });
    const text = `${items.join('\n')}\n`;
    yield forTerminal ? safe(text) : text;
    after = next;
  }
}

function verificationText(name: string, found: Verification, isPinned: boolean): string {
  const { events, hash, key, signed_at, flaw, team, id } = found;
  if (flaw)
    return `${paint('red', '✗')} ${paint('bold', `${oneLine(name)} does not verify.`)}\n  ${wrapped(safe(flaw.message), 2)}`;
  const signer = key && `${key}${isPinned ? ', as expected' : ''}`;
  return [
    `${paint('green', '✓')} ${paint('bold', `${oneLine(name)} is whole:`)} ${count(events, 'event')} in an unbroken hash chain.`,
    `  ${indented(facts({ Team: team && `${oneLine(team)} (${oneLine(id ?? '')})`, 'Last hash': hash, Signed: signed_at && moment(signed_at), 'With key': signer }), 2)}`,
    ...(key && !isPinned
      ? ['  Anyone can sign a file. To know who did, give --key what "muster audit key" prints there.']
      : []),
  ].join('\n');
}

export function addProvingCommands(audit: Command): void {
  audit
    .command('export')
    .description('the whole log as signed JSON Lines of CloudEvents')
    .argument('<team>')
    .option('--out <file>', 'write this file, in place of standard output')
    .option('--force', 'replace the file if it exists')
    .addHelpText('after', examples('muster audit export newsroom > newsroom.jsonl'))
    .action(
      connected(async ({ client }, team: string, { out, force }: { out?: string; force?: boolean }) => {
        if (out !== undefined) await saveWhole(out, force, (file) => pipeline(exportOf(client, team, false), file));
        else await pipeline(exportOf(client, team, process.stdout.isTTY), process.stdout, { end: false });
      }),
    );

  audit
    .command('key')
    .description('the public key that this installation signs exports with')
    .action(
      connected(async ({ client, show }) => {
        const answer = await client.call('audit.key', {});
        show(answer, () => answer.key);
      }),
    );

  reading(audit, 'verify', [], async (source, _, { key }: { key?: string }, command) => {
    if (key !== undefined && source.client) throw new UsageError('Only an export is signed. --key goes with --file.');
    const found = await source.ask('audit.verify', {});
    show(command, found, () => verificationText(source.team, found, key !== undefined));
    if (!found.ok) process.exitCode = 1;
  })
    .description("check the hash chain, and an export's signature")
    .option('--key <key>', 'the public key that must have signed the export')
    .addHelpText(
      'after',
      examples('muster audit verify newsroom', 'muster audit verify --file newsroom.jsonl --key "$(muster audit key)"'),
    );

  reading(audit, 'replay', [], async (source, _, { set }: { set?: string }, command) => {
    const replay = await source.ask('audit.replay', { set });
    show(command, replay, () => replayText(replay, set));
    if (!replay.ok) process.exitCode = 1;
  })
    .description('decide the recorded inputs again, with no model and no tool, and compare')
    .option(
      '--set <setting=value>',
      'what if this limit or budget had held? May be repeated',
      (given, earlier?: string) => (earlier === undefined ? given : `${earlier},${given}`),
    )
    .addHelpText(
      'after',
      examples('muster audit replay newsroom', 'muster audit replay newsroom --set limits.depth=2'),
    );
}
