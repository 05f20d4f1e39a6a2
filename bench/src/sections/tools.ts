import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Model } from '../../../dist/libs/models/src/index.js';
import { Muster } from '../../../dist/libs/service/src/index.js';
import { SECRET, TOKEN } from '../muster/relay.js';
import { medians, percentile, table, timed, type Section } from '../section.js';

const CALLS = 200;
const WARM_UP = 20;
const COMMAND = 'echo done';

const SUBJECTS = {
  'a tool in code': { tool: 'nothing', hosts: [] },
  'a sandboxed command': { tool: 'terminal', hosts: [] },
  'a sandboxed command with hosts': { tool: 'terminal', hosts: ['example.com'] },
};

type Subject = keyof typeof SUBJECTS;

/** Notes the time from each of its answers to the next request, which holds both commits and the call itself. */
function caller(tool: string, gaps: number[]): Model {
  let answered = 0;
  return {
    id: 'bench/caller',
    contextWindow: 1_000_000,
    maxOutput: 100,
    answer({ situation: { step }, messages }) {
      if (step > WARM_UP) gaps.push(performance.now() - answered);
      if (step > 0 && !JSON.stringify(messages.at(-1)).includes('"text","value":"done')) gaps.push(NaN);
      const call = {
        type: 'tool',
        id: `c${step}`,
        name: tool,
        arguments: JSON.stringify({ command: COMMAND }),
      } as const;
      answered = performance.now();
      return Promise.resolve({
        parts: step < WARM_UP + CALLS ? [call] : [],
        usage: { input: 1, cached: 0, output: 1 },
      });
    },
  };
}

async function measure(subject: Subject): Promise<{ median: number; p99: number }> {
  const { tool, hosts } = SUBJECTS[subject];
  const data = await mkdtemp(join(tmpdir(), 'muster-bench-'));
  const gaps: number[] = [];
  const model = caller(tool, gaps);
  const muster = await Muster.open({
    ...{ store: { file: join(data, 'muster.db') }, data, secret: SECRET, token: TOKEN, env: {} },
    providers: { bench: () => model },
    tools: [{ name: 'nothing', description: 'Does nothing.', parameters: { type: 'object' }, run: () => 'done' }],
  });
  try {
    const [team, owner] = ['tools', { token: TOKEN }];
    const agents = [{ name: 'worker', tools: [tool] }];
    await muster.call(
      'team.apply',
      { name: team, model: 'bench/caller', limits: { steps: 1000 }, hosts, agents },
      owner,
    );
    const { chain } = await muster.call('message.post', { team, text: 'Begin.' }, owner);
    await muster.call('chain.get', { team, chain, wait: 300 }, owner);
  } finally {
    await muster.close();
    await rm(data, { recursive: true });
  }
  if (gaps.length !== CALLS || gaps.some(Number.isNaN)) throw new Error(`Not every call of ${subject} worked.`);

  const bare: number[] = [];
  while (tool === 'terminal' && bare.length < CALLS)
    bare.push(await timed(() => promisify(execFile)('/bin/sh', ['-c', COMMAND])));
  const own = percentile(bare, 0.5) || 0;
  return { median: percentile(gaps, 0.5) - own, p99: percentile(gaps, 0.99) - own };
}

export const tools: Section = {
  title: 'What Muster adds to a tool call',
  async run({ repeats }) {
    const results = await medians(Object.keys(SUBJECTS) as Subject[], repeats, measure);
    const rows = results.map(([subject, { median, p99 }]) => [subject, median, p99]);
    return table(['call', 'median ms', 'p99 ms'], rows);
  },
};
