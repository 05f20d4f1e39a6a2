import { isUtf8 } from 'node:buffer';
import { basename, resolve } from 'node:path';
import { contentOf, type Folder } from '#lib/files';
import { firstPart } from '#lib/json';
import { WithFiles, type OutsideTool } from '#lib/tools';
import { InOrder } from '../../in-order.js';
import { MOST_FILE_BYTES } from '../uploads.js';
import { SHOWN } from './long-output.js';
import { count, flag, outsideTool, text } from './parameters.js';
import { searchFiles, type Search } from './searching.js';

const MOST_ENTRIES = 500;
const FILES = { toolset: 'files', timeout: 120_000 };
const PATH = text('Relative to your workspace.');

/** The changes under way, by file. Two agents that edit one file at once would otherwise lose an edit. */
const changes = new InOrder();

function inTurn<T>(folder: Folder, path: string, change: () => Promise<T>): Promise<T> {
  return changes.run(resolve(folder.path, path), change);
}

export function fileTools(workplace: () => Promise<Folder>): OutsideTool[] {
  return [
    outsideTool<{ path: string; line?: number; column?: number; lines?: number }>({
      ...FILES,
      name: 'file_read',
      description: 'Reads a text file, the text of a PDF, or an image. A long file comes a part at a time.',
      required: ['path'],
      properties: {
        path: PATH,
        line: count('The first line to read. Default 1.'),
        column: count('Where to begin in that line, if it is very long.'),
        lines: count('How many at most.'),
      },
      repeatable: true,
      async run({ path, line, column, lines }, { signal }) {
        const data = await (await workplace()).read(path, MOST_FILE_BYTES);
        const content = await contentOf(data, signal);
        if (content.text !== undefined) return linesOf(content.text, line || 1, column || 1, lines || Infinity);
        const what = `${path} is ${content.mediaType}, ${data.length} bytes`;
        if (content.pictures) return new WithFiles(`${what}.`, [{ name: basename(path), data }]);
        throw new Error(`${what}. It is not text, and is too large or not of a type to be shown.`);
      },
    }),
    outsideTool<{ path: string; content: string }>({
      ...FILES,
      name: 'file_write',
      description: 'Writes a whole text file, in place of any that is there. It makes the folders that are missing.',
      required: ['path', 'content'],
      properties: { path: PATH, content: text('All of its text.') },
      repeatable: true,
      async run({ path, content }) {
        const folder = await workplace();
        await inTurn(folder, path, () => folder.write(path, content));
        return `Wrote ${Buffer.byteLength(content)} bytes to ${path}.`;
      },
    }),
    outsideTool<Edit>({
      ...FILES,
      name: 'file_edit',
      description: 'Replaces a piece of text in a file. Read the file first.',
      required: ['path', 'old_text', 'new_text'],
      properties: {
        path: PATH,
        old_text: { ...text('Exactly as it stands, with enough around it to occur only once.'), minLength: 1 },
        new_text: text('What takes its place.'),
        all: flag('Replace it wherever it occurs.'),
      },
      async run(change) {
        const folder = await workplace();
        return inTurn(folder, change.path, () => edit(folder, change));
      },
    }),
    outsideTool<{ path?: string; depth?: number }>({
      ...FILES,
      name: 'file_list',
      description: 'Lists the files in a folder, with their sizes in bytes.',
      required: [],
      properties: { path: text('Default: the whole workspace.'), depth: count('How many levels. Default 3.', 20) },
      repeatable: true,
      async run({ path = '.', depth }) {
        const lines: string[] = [];
        await (
          await workplace()
        ).walk(
          path,
          ({ path, stats }) => {
            const suffix = stats.isDirectory() ? '/' : stats.isSymbolicLink() ? ' (link)' : ` (${stats.size})`;
            return lines.push(path + suffix) <= MOST_ENTRIES;
          },
          { depth: depth || 3 },
        );
        if (lines.length > MOST_ENTRIES) lines[MOST_ENTRIES] = '[There is more. List a folder, or fewer levels.]';
        return lines.join('\n') || 'The folder is empty.';
      },
    }),
    outsideTool<Search>({
      ...FILES,
      name: 'file_search',
      description: 'Finds the lines of text files that match a regular expression.',
      required: ['pattern'],
      properties: {
        pattern: { ...text('In RE2 syntax. Begin with (?i) to ignore case.'), maxLength: 1000 },
        path: text('A folder or a file. Default: the whole workspace.'),
        names: { ...text('Only files whose name fits this, such as *.ts or *.{md,txt}.'), maxLength: 200 },
      },
      repeatable: true,
      run: async (search, { signal }) => searchFiles(await workplace(), search, signal),
    }),
  ];
}

/** A line that does not fit, as JSON often is, comes in pieces. */
function linesOf(content: string, first: number, column: number, most: number): string {
  const lines = content.split('\n');
  if (lines.at(-1) === '') lines.pop();
  if (lines.length === 0) return '[The file is empty.]';
  if (first > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  const [whole = '', ...others] = lines.slice(first - 1, first - 1 + most);
  const rest = whole.slice(column - 1);
  let room = SHOWN - 200;
  if (rest.length > room) {
    const piece = firstPart(rest, room);
    return `${piece}\n[Line ${first} has ${whole.length} characters. Go on with line: ${first}, column: ${column + piece.length}.]`;
  }
  const shown = [rest];
  room -= rest.length;
  for (const line of others) {
    if ((room -= line.length + 1) < 0) break;
    shown.push(line);
  }
  const last = first + shown.length - 1;
  const note =
    last < lines.length ? [`[Lines ${first} to ${last} of ${lines.length}. Go on with line: ${last + 1}.]`] : [];
  return [...shown, ...note].join('\n');
}

interface Edit {
  path: string;
  old_text: string;
  new_text: string;
  all?: boolean;
}

async function edit(folder: Folder, { path, old_text, new_text, all }: Edit): Promise<string> {
  const data = await folder.read(path, MOST_FILE_BYTES);
  if (!isUtf8(data) || data.includes(0)) throw new Error(`${path} is not UTF-8 text.`);
  const content = data.toString();
  // A model does not see carriage returns, and so writes none.
  const isCrlf = content.includes('\r\n') && !/(?<!\r)\n/.test(content);
  const asInFile = (given: string): string => (isCrlf ? given.replace(/\r?\n/g, '\r\n') : given);
  const pieces = content.split(asInFile(old_text));
  const places = pieces.length - 1;
  if (places === 0) throw new Error(`old_text is not in ${path}. Read the file again, and copy it exactly.`);
  if (places > 1 && !all) throw new Error(`old_text occurs ${places} times in ${path}. Give more of it, or set all.`);
  if (content.length + places * (new_text.length - old_text.length) > MOST_FILE_BYTES)
    throw new Error(`That would make ${path} larger than 32 MiB.`);
  await folder.write(path, pieces.join(asInFile(new_text)));
  return `Changed ${path} in ${places === 1 ? 'one place' : `${places} places`}.`;
}
