// Module hooks for the built server. They edit its text as it is loaded, so that it needs no seams for this.
import { readFileSync } from 'node:fs';

/** As `[file, old text, new text]`. */
const EDITS = [
  [
    'libs/log/src/open.js',
    "return 'url' in location",
    "if (location.simulated) return Promise.resolve(location.simulated); return 'url' in location",
  ],
  // Or no log would be long enough for a snapshot.
  ['libs/runtime/src/snapshotter.js', 'gapAfter(this.last.bytes)', '150'],
];

const DIST = new URL('../../dist/', import.meta.url).href;

export function initialize(more) {
  EDITS.push(...more);
  for (const [file, old] of EDITS) {
    if (readFileSync(new URL(file, DIST), 'utf8').split(old).length !== 2)
      throw new Error(`The simulation expects dist/${file} to hold this once: ${old}`);
  }
}

export async function load(url, context, next) {
  if (url.endsWith('.ts')) {
    const { transformSync } = await import('@swc/core');
    const jsc = { target: 'es2023', parser: { syntax: 'typescript' } };
    const { code } = transformSync(readFileSync(new URL(url), 'utf8'), { jsc });
    return { format: 'module', shortCircuit: true, source: code };
  }
  if (!url.startsWith(DIST) || !url.endsWith('.js')) return next(url, context);
  let source = readFileSync(new URL(url), 'utf8');
  for (const [file, old, edited] of EDITS) if (url === DIST + file) source = source.replace(old, () => edited);
  source = source.replaceAll(/\bimport\('[^']+'\)/g, 'globalThis.outOfTime($&)');
  return { format: 'module', shortCircuit: true, source };
}
