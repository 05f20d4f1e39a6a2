import { setImmediate as settled } from 'node:timers/promises';
import { FairShare } from './fair-share.js';

/** Calls are named by their team's letter and a number. */
function calls(places, names) {
  const share = new FairShare(places);
  const started = [];
  const [ends, controllers] = [{}, {}];
  for (const name of names.split(' ')) {
    controllers[name] = new AbortController();
    const call = () => new Promise((_, reject) => (started.push(name), (ends[name] = reject)));
    share.run(name[0], controllers[name].signal, call).catch(() => {});
  }
  return {
    abort: (name) => controllers[name].abort(),
    async after(ended) {
      for (const name of ended.split(' ')) await settled(ends[name]());
      return started.join(' ');
    },
  };
}

it('takes the waiting teams in turn', async () => {
  expect(await calls(1, 'a1 a2 a3 a4 b1 b2 c1').after('a1 a2 b1 c1 a3 b2')).toBe('a1 a2 b1 c1 a3 b2 a4');
});

it('does not let a team with slow calls gather all the places', async () => {
  expect(await calls(3, 'a1 a2 a3 a4 a5 b1 b2 b3').after('a3 b1 b2')).toBe('a1 a2 a3 b1 b2 b3');
});

it('gives no place to a call that was given up', async () => {
  const queue = calls(1, 'a1 b1 c1 c2');
  queue.abort('b1');
  expect(await queue.after('a1')).toBe('a1 c1');
});
