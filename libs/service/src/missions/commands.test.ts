import { failureOf } from './commands.js';

const read = (output) => failureOf('test', { output, code: 1, timedOut: false, refused: [] }, '/w', new Set());

it.each([
  ['TAP', 'not ok 3 - adds', 'not ok 4 - adds'],
  ['Node', '✖ adds (1.2ms)', '✖ adds (30.5ms)'],
  ['mocha', '  1) adds', '  2) adds'],
  ['pytest', 'FAILED t.py::test_adds', 'FAILED t.py::test_adds'],
  ['unittest', 'ERROR: test_adds (t.T)', 'ERROR: test_adds (t.T)'],
  ['TypeScript', "a.ts(1,2): error TS2304: No name 'adds'.", "a.ts(9,2): error TS2304: No name 'adds'."],
  ['Go', './a.go:3:2: undefined: adds', './a.go:14:2: undefined: adds'],
  ['flake8', "a.py:1:1: F401 'adds' imported but unused", "a.py:2:1: F401 'adds' imported but unused"],
])('knows a failure of %s again when it has moved, and tells it from another', (_, line, moved) => {
  const first = read(`Running.\n${line}\na.c:1:2: warning: unused\nDone.`);
  expect(first).toMatchObject({ count: 1, signs: read(moved).signs });
  expect(read(line.replace('adds', 'takes')).signs).not.toEqual(first.signs);
  expect(read(`${line}\n${moved}`).count).toBe(2);
});
