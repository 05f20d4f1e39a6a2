import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';

/** What a sandbox shows of its machine. */
export interface View {
  /** Read-only, beyond the system's own folders. */
  shown: string[];
  /** Never shown, even where they lie within what is. */
  hidden: string[];
  /** For `PATH`. */
  path: string[];
}

/** The parts of an installation's prefix that programs need. The prefix itself may be somebody's home. */
const PARTS = ['bin', 'lib', 'libexec', 'include', 'share/git-core', 'ssl/cacert.pem'];

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Shows the server's own Node with its npm, the git on its `PATH`, and the operator's folders. */
export function viewOf(searchPath: string, extra: string[], hidden: string[]): View {
  const git = searchPath
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, 'git'))
    .find(existsSync);
  const bins = [process.execPath, ...(git ? [git] : [])].map((program) => dirname(realpathSync(program)));
  const prefixes = bins.filter((bin) => bin.endsWith('/bin')).map(dirname);
  const shown = [...bins, ...prefixes.flatMap((prefix) => PARTS.map((part) => join(prefix, part))), ...extra];
  return {
    shown: [...new Set(shown)].filter(existsSync),
    hidden: hidden.filter(existsSync).map((path) => realpathSync(path)),
    path: [...new Set([...bins, ...extra.map((folder) => join(folder, 'bin')).filter(existsSync)])],
  };
}
