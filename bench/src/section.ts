import type { SystemName } from './systems/index.js';

export interface Settings {
  systems: SystemName[];
  /** In seconds. */
  duration: number;
  repeats: number;
  scale: number;
  seed: string;
  profile: boolean;
}

export interface Section {
  title: string;
  /** Gives the results as Markdown. Throws if a run did not do the work that it was timed for. */
  run(settings: Settings): Promise<string>;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

function median(values: number[]): number {
  const negated = values.map((value) => -value);
  return (percentile(values, 0.5) - percentile(negated, 0.5)) / 2;
}

/**
 * Measures each subject `repeats` times and gives the median of every figure. The subjects take turns, so that a slow
 * minute of the machine falls on all of them.
 */
export async function medians<Subject extends string, Figures extends Record<keyof Figures, number>>(
  subjects: readonly Subject[],
  repeats: number,
  measure: (subject: Subject) => Promise<Figures>,
): Promise<[Subject, Figures][]> {
  const runs = new Map(subjects.map((subject) => [subject, [] as Figures[]]));
  for (let repeat = 1; repeat <= repeats; repeat++) {
    for (const [subject, results] of runs) {
      const result = await measure(subject);
      results.push(result);
      const figures = Object.entries<number>(result).map(([name, value]) => `${name} ${figure(value)}`);
      console.error(`${subject} ${repeat}/${repeats}: ${figures.join('; ')}`);
    }
  }
  return [...runs].map(([subject, results]) => {
    const names = Object.keys(results[0] ?? {}) as (keyof Figures)[];
    const middle = names.map((name) => [name, median(results.map((result) => result[name]))]);
    return [subject, Object.fromEntries(middle) as Figures];
  });
}

/** How long `work` takes, in milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function table(head: string[], rows: (string | number)[][]): string {
  const cells = [head, ...rows].map((row) => row.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const lines = cells.map((row) => widths.map((width, column) => (row[column] ?? '').padEnd(width)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return lines.map((line) => `| ${line.join(' | ')} |`).join('\n');
}
