// Builds the console into dist/console, unless it was last built from the same sources.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

const root = fileURLToPath(new URL('../..', import.meta.url));
const [source, built] = [join(root, 'apps/console'), join(root, 'dist/console')];
const stamp = join(built, '.sources');

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

const classesIn = (text) => text.match(/\bm_[0-9a-f]{6,8}\b/g) ?? [];

/** Mantine has one style sheet for all of its components, and half of it is for those that no script has. */
function withoutUnused(sheet, used) {
  return sheet.replace(/(?<=^|[{};])([^{};]+)\{[^{}]*\}/g, (rule, selector) => {
    const classes = classesIn(selector);
    return classes.length === 0 || classes.some((name) => used.has(name)) ? rule : '';
  });
}

const hash = createHash('sha256');
const others = ['package-lock.json', 'examples/newsroom.yaml'].map((file) => join(root, file));
for (const file of [...filesIn(source), ...filesIn(join(root, 'libs/client')), ...others].sort())
  hash.update(relative(root, file)).update(readFileSync(file));
const sources = hash.digest('hex');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== sources) {
  // Vite would otherwise follow a test runner's NODE_ENV, and bundle React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  // Style sheets are changed after Vite has named them, so their names must tell the sources apart too.
  const output = { assetFileNames: `assets/[name]-[hash]-${sources.slice(0, 8)}[extname]` };
  const options = { outDir: built, emptyOutDir: true, rolldownOptions: { output } };
  await build({ root: source, configLoader: 'native', logLevel: 'warn', build: options });

  const [scripts, sheets] = ['.js', '.css'].map((ending) => filesIn(built).filter((file) => file.endsWith(ending)));
  const used = new Set(scripts.flatMap((file) => classesIn(readFileSync(file, 'utf8'))));
  for (const file of sheets) writeFileSync(file, withoutUnused(readFileSync(file, 'utf8'), used));
  for (const file of [...scripts, ...sheets]) writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
  writeFileSync(stamp, sources);
}
