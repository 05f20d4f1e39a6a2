import { mkdtemp, readdir, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Model } from '../../../dist/libs/models/src/index.js';
import { Muster } from '../../../dist/libs/service/src/index.js';
import { SECRET, TOKEN } from '../muster/relay.js';
import { medians, percentile, table, timed, type Section } from '../section.js';

const SHOTS = 20;
/** For programs to finish starting before their memory is read. */
const SETTLE = 3000;
const PLACES = { sandbox: 'terminal', host: 'gateway' } as const;

type Place = keyof typeof PLACES;
type Figures = Record<'ready' | 'screenshot' | 'slowest' | 'desktop' | 'browser', number>;

/** Notes the time from each of its answers to the request that shows it the picture. */
function photographer(gaps: number[]): Model {
  let answered = 0;
  return {
    id: 'bench/photographer',
    contextWindow: 1_000_000,
    maxOutput: 100,
    answer({ situation: { step }, messages }) {
      if (step > 0) gaps.push(performance.now() - answered);
      if (
        step > 0 &&
        !JSON.stringify(messages.findLast(({ role }) => role === 'tool')).includes('The screen, 1440x900')
      )
        gaps.push(NaN);
      const call = {
        type: 'tool',
        id: `c${step}`,
        name: 'computer_use',
        arguments: '{"action":"screenshot"}',
      } as const;
      answered = performance.now();
      return Promise.resolve({ parts: step < SHOTS ? [call] : [], usage: { input: 1, cached: 0, output: 1 } });
    },
  };
}

/** In MB, of the processes whose home or profile is in the folder. A shared page counts once, split among its users. */
async function memoryIn(folder: string): Promise<number> {
  await delay(SETTLE);
  let total = 0;
  for (const pid of await readdir('/proc')) {
    const read = (name: string): Promise<string> => readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '');
    const isOurs =
      (await read('environ')).includes(`HOME=${folder}/`) || (await read('cmdline')).includes(`-dir=${folder}/`);
    if (isOurs) total += Number(/^Pss: +(\d+)/m.exec(await read('smaps_rollup'))?.[1] ?? 0);
  }
  return total / 1024;
}

async function measure(place: Place): Promise<Figures> {
  const data = await realpath(await mkdtemp(join(tmpdir(), 'muster-bench-')));
  const gaps: number[] = [];
  const model = photographer(gaps);
  const muster = await Muster.open({
    ...{ store: { file: join(data, 'muster.db') }, data, secret: SECRET, token: TOKEN },
    env: { MUSTER_TRUST_HOST_SCREENS: 'true' },
    providers: { bench: () => model },
  });
  try {
    const screen = { team: 'screens', agent: 'worker' };
    const agents = [{ name: screen.agent, tools: ['computer'], screen: { placement: PLACES[place] } }];
    await muster.call('team.apply', { name: screen.team, model: model.id, agents });
    const ready = await timed(() => muster.call('screen.start', screen));
    const desktop = await memoryIn(data);
    const { chain } = await muster.call('message.post', { team: screen.team, text: 'Look.' });
    await muster.call('chain.get', { team: screen.team, chain, wait: 120 });
    if (gaps.length !== SHOTS || gaps.some(Number.isNaN)) throw new Error('Not every screenshot was taken.');
    await muster.call('screen.take_over', screen);
    if (!(await muster.call('screen.get', screen)).browser) throw new Error('The browser did not start.');
    return {
      ready,
      screenshot: percentile(gaps, 0.5),
      slowest: Math.max(...gaps),
      desktop,
      browser: await memoryIn(data),
    };
  } finally {
    await muster.close();
    await rm(data, { recursive: true });
  }
}

export const screens: Section = {
  title: 'A screen of 1440x900: its first start, a screenshot from call to model, and its memory (PSS)',
  async run({ repeats }) {
    const results = await medians(Object.keys(PLACES) as Place[], repeats, measure);
    return table(
      ['place', 'ready ms', 'screenshot median ms', 'slowest ms', 'MB', 'MB with the browser'],
      results.map(([place, one]) => [place, one.ready, one.screenshot, one.slowest, one.desktop, one.browser]),
    );
  },
};
