import { basename, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { UsageError } from '../failure.js';
import { contentOf, download, filesOf } from '../files/fetching.js';
import { upload } from '../files/sending.js';
import { collect, localTime, pageFor, showList } from '../lists.js';
import { count, oneLine, print, safe } from '../output.js';

export function addWorkspaceCommands(program: Command): void {
  const workspace = program
    .command('workspace')
    .description('work with the files that a team shares')
    .addHelpText(
      'after',
      examples(
        'muster workspace upload newsroom figures.csv --to data',
        'muster workspace cat newsroom drafts/lfp.md',
        'muster workspace download newsroom drafts --out results',
      ),
    );

  workspace
    .command('list <team> [folder]')
    .description('list the files')
    .action(
      connected((session, team: string, path?: string) =>
        showList(session, session.client.all('workspace.list', { team, path, ...pageFor(session) }), 'No files.', {
          bytes: ({ type, size }) => (type === 'file' ? size : type),
          modified: ({ modified }) => localTime(modified),
          path: ({ path }) => path,
        }),
      ),
    );

  workspace
    .command('cat <team> <path>')
    .description('write a file to standard output')
    .action(
      connected(async ({ client }, team: string, path: string) => {
        const content = contentOf(client, team, path);
        if (process.stdout.isTTY) print(safe(Buffer.concat(await collect(content)).toString()));
        else await pipeline(content, process.stdout, { end: false });
      }),
    );

  workspace
    .command('upload <team> <files...>')
    .description('put local files of up to 32 MiB in the workspace')
    .option('--to <folder>', 'a folder of the workspace', '.')
    .action(
      connected(async ({ client, show }, team: string, files: string[], { to }: { to: string }) => {
        const pathOf = (file: string): string => posix.join(to, basename(file));
        const paths = files.map(pathOf);
        const twice = paths.find((path, at) => paths.indexOf(path) < at);
        if (twice) throw new UsageError(`Two of the files would both be ${twice}. Upload one with another --to.`);
        for (const file of files)
          await client.call('workspace.write', { team, path: pathOf(file), upload: await upload(client, file) });
        show({ paths }, () => oneLine(`Uploaded ${paths.join(', ')}.`));
      }),
    );

  workspace
    .command('download <team> [path]')
    .description('save a file, a folder or the whole workspace, in place of local files of the same names')
    .requiredOption('--out <folder>', 'where to save them')
    .action(
      connected(async ({ client, show }, team: string, given: string | undefined, { out }: { out: string }) => {
        const path = posix.join(given ?? '', '.').replace(/\/$/, '');
        const siblings = path === '.' ? [] : await filesOf(client, team, posix.dirname(path));
        const named = siblings.filter((file) => file.path === path);
        const files = named.length > 0 ? named : await filesOf(client, team, path);
        const paths = files.map((file) => file.path);
        const saved = await download(client, team, paths, out);
        show({ saved }, () => oneLine(`Saved ${count(saved.length, 'file')} in ${out}.`));
      }),
    );

  workspace
    .command('delete <team> <path>')
    .description('delete a file, or a folder with all that is in it')
    .action(
      connected(async ({ client, show }, team: string, path: string) =>
        show(await client.call('workspace.delete', { team, path }), () => oneLine(`Deleted ${path}.`)),
      ),
    );
}
