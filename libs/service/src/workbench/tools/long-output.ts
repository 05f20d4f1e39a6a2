import type { Folder } from '#lib/files';
import { firstPart, lastPart } from '#lib/json';

/** How many characters of a result go to a model that can read the rest in a file. */
export const SHOWN = 30_000;
const FOLDER = '.muster/outputs';
const MOST_KEPT = 100;

/** The start and the end, since a command's verdict comes last. */
export function shortened(output: string, length: number, path?: string): string {
  if (output.length <= length) return output;
  const half = Math.floor(length / 2) - 150;
  const where = path ? ` All of it is in the file ${path}.` : '';
  const note = `\n[${output.length - 2 * half} characters are left out here.${where}]\n`;
  return firstPart(output, half) + note + lastPart(output, half);
}

/** Writes one of Muster's own files, which stay out of a repository that the workspace may be. */
export async function writeOwn(folder: Folder, path: string, content: string): Promise<void> {
  await folder.write('.muster/.gitignore', '*\n', { keep: true });
  await folder.write(path, content);
}

/** Keeps the output of a call, drops the oldest ones, and gives its path. */
export async function keepOutput(folder: Folder, call: number, output: string): Promise<string> {
  const path = `${FOLDER}/${call}.txt`;
  await writeOwn(folder, path, output);
  const kept: string[] = [];
  await folder.walk(FOLDER, (entry) => kept.push(entry.path) > 0, { depth: 1 });
  kept.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  await Promise.allSettled(kept.slice(MOST_KEPT).flatMap((old) => (old === path ? [] : folder.remove(old))));
  return path;
}
