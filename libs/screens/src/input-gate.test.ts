import { InputGate } from './input-gate.js';

const GREETING = [...Buffer.from('RFB 003.008\n'), 1, 1];
const UPDATE = [3, 1, 0, 0, 0, 0, 5, 160, 3, 132];
const key = (down, keysym) => [4, down, 0, 0, 0, 0, 0, keysym];
const pointer = (buttons) => [5, buttons, 0, 9, 0, 7];
const CLIPBOARD = [6, 0, 0, 0, 0, 0, 0, 8, ...key(1, 97)];
const RESIZE = [251, 0, 1, 0, 1, 0, 1, 0, ...Array(16).fill(4)];
const ALL = [...GREETING, ...key(1, 97), ...UPDATE, ...CLIPBOARD, ...pointer(1), ...RESIZE, ...UPDATE];

function greeted() {
  const gate = new InputGate();
  gate.pass(Buffer.from(GREETING), false);
  return (bytes, holds = true) => [...(bytes ? gate.pass(Buffer.from(bytes), holds) : gate.release())];
}

it.each([1, 3, 7, 1000])('lets input through only for the holder, in pieces of %i bytes', (size) => {
  const through = (holds) => {
    const gate = new InputGate();
    const pieces = Array.from({ length: Math.ceil(ALL.length / size) }, (_, at) =>
      ALL.slice(at * size, (at + 1) * size),
    );
    return pieces.flatMap((piece) => [...gate.pass(Buffer.from(piece), holds)]);
  };
  expect(through(false)).toEqual([...GREETING, ...UPDATE, ...UPDATE]);
  expect(through(true)).toEqual([...GREETING, ...key(1, 97), ...UPDATE, ...pointer(1), ...UPDATE]);
});

it('offers Xvnc no extension that changes the messages', () => {
  const encodings = (...numbers) => [2, 0, 0, numbers.length, ...Buffer.from(Int32Array.from(numbers).buffer).swap32()];
  expect(greeted()(encodings(7, -316, -258, -312, -313, 0xc0a1e5ce, -239))).toEqual(encodings(7, -239));
});

it('refuses what it cannot follow', () => {
  expect(() => new InputGate().pass(Buffer.from('RFB 003.003\n'), false)).toThrow('RFB 3.8');
  expect(() => greeted()([255, 0, 0, 1])).toThrow('unknown');
  expect(() => greeted()([6, 0, 0, 0, 255, 255, 255, 0])).toThrow('overlong');
});

it('lets go of what is still pressed', () => {
  const pass = greeted();
  pass([...key(1, 97), ...key(1, 98), ...key(0, 97), ...pointer(1)]);
  expect([pass(), pass()]).toEqual([[...key(0, 98), ...pointer(0)], []]);
});
