import type { Command } from 'commander';
import type { TimelineEntry } from '#lib/api';
import { oneLine, paint, print, safe, show, wantsJson } from '../../output.js';
import { wrapped } from '../../wrapping.js';
import { Columns } from '../timeline.js';
import { runTest } from './run.js';
import { readSuite } from './test-file.js';

interface Result {
  file: string;
  name: string;
  ok: boolean;
  failures: { place: string; message: string }[];
  events: TimelineEntry[];
}

function resultText({ name, ok, failures, events }: Result): string {
  if (ok) return `  ${paint('green', '✓')} ${oneLine(name)}`;
  const story = events.filter(({ tone }) => tone !== 'bookkeeping');
  const columns = new Columns(story);
  return [
    `  ${paint('red', '✗')} ${paint('bold', oneLine(name))}`,
    ...failures.flatMap(({ place, message }) => [
      `    ${paint('dim', oneLine(place))}`,
      `    ${wrapped(safe(message), 4, 'red')}`,
    ]),
    ...(story.length > 0 ? ['', '    What happened in that step:', ...story.map((entry) => columns.line(entry))] : []),
    '',
  ].join('\n');
}

export async function testFiles(command: Command, files: string[]): Promise<void> {
  // A mistake in any file is reported before the first test runs.
  const suites = await Promise.all(files.map(async (file) => ({ file, ...(await readSuite(file)) })));
  const progress = wantsJson(command) ? (): void => undefined : print;
  const tests: Result[] = [];
  for (const suite of suites) {
    progress(paint('bold', oneLine(suite.file)));
    for (const [at, test] of suite.tests.entries()) {
      const { problems, events } = await runTest(suite.team, test);
      const failures = problems.map(({ path, message }) => ({ place: suite.placeOf(['tests', at, ...path]), message }));
      const result = { file: suite.file, name: test.name, ok: failures.length === 0, failures, events };
      tests.push(result);
      progress(resultText(result));
    }
  }
  const failed = tests.filter(({ ok }) => !ok).length;
  const passed = tests.length - failed;
  const tally = `${passed} passed${failed > 0 ? `, ${failed} failed` : ''}`;
  show(
    command,
    { passed, failed, tests },
    () => `\n${paint(failed > 0 ? 'red' : 'green', tally)}. No real model or tool was called.`,
  );
  if (failed > 0) process.exitCode = 1;
}
