import { CARD, layOut, PERSON, route } from './layout.js';

const namesFor = (count) =>
  ['constructor', '__proto__', ...Array.from({ length: 38 }, (_, at) => `m${at}`)].slice(0, count);
const SHAPES = {
  'no edges': () => [],
  'a star': ([from, ...others]) => others.map((to) => ({ from, to })),
  'a tree': (names) => names.slice(1).map((to, at) => ({ from: names[Math.floor(at / 6)], to })),
  'a circle': (names) =>
    names.slice(1).flatMap((to, at) => [{ from: names[at], to }, ...(at === 1 ? [{ from: to, to: names[0] }] : [])]),
  'every edge': (names) => names.flatMap((from) => names.filter((to) => to !== from).map((to) => ({ from, to }))),
};

it.each(Object.keys(SHAPES))('lets no two cards overlap, and routes each edge, with %s', (shape) => {
  for (const count of [0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 20]) {
    const names = namesFor(count);
    const links = SHAPES[shape](names);
    const layout = layOut(names, links);
    const centres = [PERSON, ...names].map((name) => layout.centres.get(name));
    const overlapping = centres.filter((a, at) =>
      centres.slice(at + 1).some((b) => !(Math.abs(a.x - b.x) > CARD.width || Math.abs(a.y - b.y) > CARD.height)),
    );
    expect({ count, overlapping }).toEqual({ count, overlapping: [] });
    for (const link of links) expect(route(layout, link, true).path).not.toMatch(/NaN|Infinity/);
  }
});

it.each(['no edges', 'a star', 'a tree', 'every edge'])('keeps a team of 40 small enough to read, with %s', (shape) => {
  const names = namesFor(40);
  const centres = [...layOut(names, SHAPES[shape](names)).centres.values()];
  for (const axis of ['x', 'y']) {
    const places = centres.map((centre) => centre[axis]);
    expect(Math.max(...places) - Math.min(...places)).toBeLessThan(1300);
  }
});

it('leads each line of a folded layer down beside its column, and not through the cards above', () => {
  const names = namesFor(40);
  const links = SHAPES['a star'](names);
  const layout = layOut(names, links);
  for (const link of links) {
    const [x] = route(layout, link, false).path.split(' L').at(-2).split(',');
    for (const { to } of links) expect(Math.abs(layout.centres.get(to).x - x)).toBeGreaterThan(CARD.width / 2);
  }
});

it('has no route for a mention of oneself or of a stranger', () => {
  const layout = layOut(['ann'], []);
  expect(['ann', 'nobody'].map((to) => route(layout, { from: 'ann', to }, false))).toEqual([undefined, undefined]);
});

it('leads a mention that has no edge round the card in its way', () => {
  const layout = layOut(
    ['ann', 'bob', 'cy'],
    [
      { from: 'ann', to: 'bob' },
      { from: 'bob', to: 'cy' },
    ],
  );
  const { middle } = route(layout, { from: 'ann', to: 'cy' }, false);
  expect(Math.abs(middle.x - layout.centres.get('bob').x)).toBeGreaterThan(CARD.width / 2);
});
