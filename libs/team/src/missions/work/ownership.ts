import type { Mission, Work } from '../mission.js';

const LOCKFILES = new Set([
  ...['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb', 'deno.lock'],
  ...['Cargo.lock', 'go.sum', 'poetry.lock', 'uv.lock', 'Pipfile.lock', 'Gemfile.lock', 'composer.lock', 'flake.lock'],
]);

/** A file or a folder as it is kept. Models write `./src/api/**` for `src/api`. */
export function ownedPath(written: string): string {
  return written.replace(/^(\.?\/)+/, '').replace(/(\/\*{0,2})+$/, '');
}

/** Why the task may not change the file, if it may not. The longest entry that covers the file decides. */
export function trespass(m: Mission, work: Work, path: string): string | undefined {
  if (LOCKFILES.has(path.slice(path.lastIndexOf('/') + 1))) return undefined;
  let owners: Set<Work> | undefined;
  for (let part = path; part; part = part.slice(0, Math.max(0, part.lastIndexOf('/')))) {
    if (m.terms?.protected.includes(part)) return `${path} is protected`;
    if (!owners?.size) owners = m.owners.get(part);
  }
  if (!owners || owners.has(work)) return undefined;
  let other: Work | undefined;
  for (const owner of owners) {
    if (owner.owner === work.owner) return undefined;
    if (owner.stage !== 'dropped') other ??= owner;
  }
  return other && `${path} belongs to the task ${other.spec.name}`;
}
