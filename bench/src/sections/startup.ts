import { fileURLToPath } from 'node:url';
import { jsonClient } from '../machine/http.js';
import { freePort, launch, retried, runToEnd } from '../machine/programs.js';
import { newDatabase, type StoreKind } from '../muster/database.js';
import { medians, table, timed, type Section } from '../section.js';

const CLI = fileURLToPath(new URL('../../../dist/apps/cli/src/main.js', import.meta.url));

async function untilReady(kind: StoreKind): Promise<number> {
  await using database = await newDatabase(kind);
  const port = String(await freePort());
  const send = jsonClient(`http://127.0.0.1:${port}`);
  await using server = launch(process.execPath, [CLI, 'serve'], { env: { ...database.env, MUSTER_PORT: port } });
  return await timed(() => server.whileAlive(retried(() => send('GET', '/readyz'))));
}

const STARTS = {
  '`muster serve` until ready, embedded': () => untilReady('embedded'),
  '`muster serve` until ready, Postgres': () => untilReady('postgres'),
  '`muster --help`': () => timed(() => runToEnd(process.execPath, [CLI, '--help'])),
  'Node alone': () => timed(() => runToEnd(process.execPath, ['--eval', ''])),
};

export const startup: Section = {
  title: 'Start-up',
  async run({ repeats }) {
    const names = Object.keys(STARTS) as (keyof typeof STARTS)[];
    const results = await medians(names, repeats, async (name) => ({ ms: await STARTS[name]() }));
    return table(
      ['from the start of the process', 'ms'],
      results.map(([name, { ms }]) => [name, ms]),
    );
  },
};
