import { indented, oneLine, paint, safe } from './output.js';

/** The outcome of one check. `ok` is null where something is not set up, and need not be. */
export interface Finding {
  name: string;
  ok: boolean | null;
  detail: string;
}

export function findingsText(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ name }) => name.length)) + 2;
  return findings
    .map(({ name, ok, detail }) => {
      const mark = ok ? paint('green', '✓') : ok === null ? paint('yellow', '-') : paint('red', '✗');
      return `${mark} ${oneLine(name).padEnd(width)}${indented(safe(detail), width + 2)}`;
    })
    .join('\n');
}
