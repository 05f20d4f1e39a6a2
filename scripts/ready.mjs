// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work in a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
const installed = packagesIn('node_modules/.package-lock.json');
const isMissing = ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version;

if (Object.entries(packagesIn('package-lock.json')).some(isMissing)) {
  console.error('Installing dependencies and building. The first time, this can take a few minutes.');
  // Five packages that work on Node 20 declare that they need 22, which would fill the first screen with warnings.
  run('npm ci --include=dev --loglevel=error');
} else {
  run('npm run --silent build');
}
