import { hash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { excerpt, lastPart } from '#lib/json';
import type { Outcome } from '#lib/sandbox';
import { SETUP, type CommandFailure, type Toolchain } from '#lib/team';
import type { Checkout } from './checkout.js';

const SHOWN = 3000;
const MOST_SIGNS = 1000;
const MOST_PATHS = 20;
const ENV = { CI: 'true', NO_COLOR: '1', npm_config_update_notifier: 'false' };

/** How a line names a failure. */
const FAILURE_LINES = [
  // TAP, Node, jest, vitest, pytest, unittest, Go, mocha, RSpec and Maven
  /^\s*(not ok |✖ |× |● (?!Console)|FAIL(ED)?\b|ERROR[: ]|--- FAIL|\d+\) \S|\[ERROR\] )/,
  // ESLint, Cargo, TypeScript, mypy and C compilers
  /^\s*\d+:\d+\s+error\b|\.\.\. FAILED$|\berror( TS\d+|\[E\d+\])?: /,
  // Go's compiler, flake8 and other linters
  /^\S+:\d+:\d+: (?!warning|note)/,
];

/** A line without what differs from run to run: counts, positions, times. */
function signOf(line: string): string {
  const steady = line.replace(/not ok \d+|[:(]\d+[:,]\d+\)?|^\s*\d+(:\d+|\))|\(?[\d.]+ ?m?s\)?$|✖ \d+.*/g, '').trim();
  return hash('sha256', steady, 'base64url').slice(0, 8);
}

/** The first lines that name a failure, and the end, where most tools sum up. */
function digestOf(output: string, named: string[]): string {
  if (output.length <= SHOWN) return output;
  const start = excerpt(named.join('\n'), SHOWN / 3);
  return `${start}\n…\n${lastPart(output, SHOWN - start.length)}`;
}

export function failureOf(name: string, outcome: Outcome, root: string, files: Set<string>): CommandFailure {
  const output = stripVTControlCharacters(outcome.output)
    .replaceAll(`file://${root}/`, '')
    .replaceAll(`${root}/`, '')
    .trim();
  const named = output.split('\n').filter((line) => FAILURE_LINES.some((form) => form.test(line.slice(0, 1000))));
  const words = output.split(/[\s:()'"`,]+/).map((word) => word.replace(/^\.\//, ''));
  const remarks = [
    outcome.timedOut ? 'It ran out of time.' : `Exit code ${outcome.code}.`,
    ...(outcome.refused.length > 0 ? [`It was refused these hosts: ${outcome.refused.join(', ')}.`] : []),
  ];
  return {
    name,
    output: [digestOf(output, named), ...remarks].join('\n').trim(),
    count: named.length,
    signs: [...new Set([...(outcome.timedOut ? ['timeout'] : []), ...named.map(signOf)])].slice(0, MOST_SIGNS),
    paths: [...new Set(words.filter((word) => files.has(word)))].slice(0, MOST_PATHS),
    ...(outcome.code === 127 || /\bMissing script\b/i.test(output) ? { missing: 'script' } : {}),
  };
}

/** Runs the set-up and then each command, and gives those that fail. Only the set-up has a network. */
export async function runToolchain(
  checkout: Checkout,
  { setup, hosts, commands, timeout }: Toolchain,
  files: () => Promise<string[]>,
): Promise<CommandFailure[]> {
  const failures: CommandFailure[] = [];
  for (const step of [...(setup ? [{ name: SETUP, run: setup, hosts }] : []), ...commands]) {
    const { name, run } = step;
    const outcome = await checkout.run({ command: run, timeout, env: ENV, hosts: 'hosts' in step ? step.hosts : [] });
    if (outcome.code === 0 && !outcome.timedOut) continue;
    const failure = failureOf(name, outcome, checkout.path, new Set(await files()));
    // A program on the PATH is not something that a task can write.
    const program = /^[\w.+-]+(?=\s|$)/.exec(run.trim())?.[0];
    if (outcome.code === 127 && program && (await checkout.run({ command: `command -v ${program}` })).code !== 0)
      failure.missing = 'program';
    failures.push(failure);
    if (name === SETUP) break;
  }
  return failures;
}
