// Time and chance. Once this is imported, every timer, clock and random byte of the process is the current world's.
import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import zlib from 'node:zlib';

/** Half a minute before a midnight, so that daily budgets turn over in most runs. */
const EPOCH = Date.UTC(2030, 0, 31, 23, 59, 30);
const MOST_STEPS = 300_000;

export class Dice {
  constructor(seed) {
    this.hash = crypto.createHash('shake256', { outputLength: 4 }).update(String(seed)).digest().readInt32LE();
  }

  /** In [0, 1): a counter through MurmurHash3's finaliser. */
  next() {
    let x = (this.hash = (this.hash + 0x9e3779b9) | 0);
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(share) {
    return this.next() < share;
  }

  between(least, most) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick(options) {
    return options[this.between(0, options.length - 1)];
  }
}

/** Something that runs code. While it is frozen its steps are put by, and once it is dead they are dropped. */
export class Process {
  isDead = false;
  /** The steps that wait for it to thaw. */
  held;

  constructor(name, skew = 0) {
    Object.assign(this, { name, skew });
  }
}

let world;
const loading = new Set();

/**
 * Runs one step at a time, each to the end of its promises. Processes reach each other only through steps, so whatever
 * code is running belongs to `current`.
 */
class World {
  now = 0;
  outside = new Process('outside');
  current = this.outside;
  /** The next one last. */
  #steps = [];

  constructor(seed) {
    this.dice = new Dice(seed);
    this.entropy = new Dice(`entropy ${seed}`);
  }

  after(delay, process, run) {
    const step = { at: this.now + Math.max(0, Math.ceil(delay)), process, run };
    const steps = this.#steps;
    steps.splice(steps.findLastIndex(({ at }) => at > step.at) + 1, 0, step);
    return step;
  }

  sleep(delay) {
    return new Promise((resolve) => this.after(delay, this.current, resolve));
  }

  /** Has another process do something, and brings the outcome back. It never settles if that process dies. */
  ask(process, work, there = 0, back = 0) {
    const asker = this.current;
    return new Promise((resolve, reject) =>
      this.after(there, process, async () => {
        try {
          const result = await work();
          this.after(back, asker, () => resolve(result));
        } catch (error) {
          this.after(back, asker, () => reject(error));
        }
      }),
    );
  }

  freeze(process) {
    process.held ??= [];
  }

  /** What has piled up is seen in any order of timers and sockets, but each of the two in its own. */
  thaw(process) {
    const { held = [] } = process;
    process.held = undefined;
    const timersLast = this.dice.chance(0.5);
    for (const step of held) this.after(Boolean(step.isTimer) === timersLast ? 1 : 0, process, () => step.run?.());
  }

  /** Everything stands still while time passes, as on a laptop whose lid is closed. */
  suspend(duration) {
    this.now += duration;
  }

  async run(story) {
    let outcome;
    story().then(
      (result) => (outcome = { result }),
      (error) => (outcome = { error }),
    );
    for (let count = 0; ; count++) {
      // A tick that is asked for within a promise's callback comes after all other promises.
      await null;
      await new Promise(process.nextTick);
      if (loading.size > 0) {
        await Promise.allSettled(loading);
        continue;
      }
      if (outcome) break;
      const step = this.#steps.pop();
      if (!step || count > MOST_STEPS) throw new Error(`The run ${step ? 'spins' : 'is stuck'} at ${this.now} ms.`);
      if (!step.run || step.process.isDead) continue;
      this.now = Math.max(this.now, step.at);
      this.current = step.process;
      if (step.process.held) step.process.held.push(step);
      else step.run();
    }
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }
}

class Timer {
  constructor(callback, delay, repeats) {
    const arm = () => {
      this.step = world.after(delay, world.current, () => (repeats && arm(), callback()));
      this.step.isTimer = true;
    };
    arm();
  }

  unref() {
    return this;
  }
}

function clear(timer) {
  if (timer) timer.step.run = undefined;
}

function delay(duration, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => (clear(timer), reject(signal.reason));
    const timer = setTimeout(() => (signal?.removeEventListener('abort', abort), resolve(value)), duration);
    signal?.addEventListener('abort', abort);
  });
}

const randomBytes = (size) => Buffer.from(Array.from({ length: size }, () => world.entropy.between(0, 255)));

/** Lets Node report the rejections that nobody has handled. */
export const realTurn = timers.setImmediate;
export const realNow = performance.now.bind(performance);

export function beginWorld(seed) {
  return (world = new World(seed));
}

// Libraries may read the time as they are loaded.
beginWorld(0);
Object.assign(globalThis, {
  setTimeout: (callback, delay, ...args) => new Timer(() => callback(...args), Math.max(1, delay || 0)),
  setInterval: (callback, delay) => new Timer(callback, delay, true),
  setImmediate: (callback) => new Timer(callback, 0),
  clearTimeout: clear,
  clearInterval: clear,
  /** No time passes while a module is loaded. */
  outOfTime(promise) {
    const loaded = promise.finally(() => loading.delete(loaded));
    loading.add(loaded);
    return loaded;
  },
});
Object.assign(timers, { setTimeout: delay, setImmediate: (value) => delay(0, value) });
Object.assign(crypto, { randomBytes, randomUUID: () => randomBytes(16).toString('hex') });
// Work in the thread pool would end in real time, which never comes while a world runs.
for (const name of ['gzip', 'gunzip'])
  zlib[name] = (...args) => setImmediate(args.pop().bind(null, null, zlib[`${name}Sync`](...args)));
Date.now = () => EPOCH + world.now + world.current.skew;
performance.now = () => world.now;
Math.random = () => world.entropy.next();
syncBuiltinESMExports();
