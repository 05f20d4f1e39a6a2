import { randomBytes } from 'node:crypto';
import { cpuTime } from './machine/cpu.js';
import { timed } from './section.js';

/** A person's message wakes the first, and each hands over to the next. */
export const AGENTS = ['a', 'b', 'c'] as const;

export const LANES = 64;
/** How many times the measured duration a warm-up lasts. The compiler is still at work after five seconds. */
export const WARM_UP = 2;
const CHAINS_PER_TEAM = 10;

let entropy = Buffer.alloc(0);

/** 200 bytes that no store can compress away. They are drawn in bulk, so that drawing them is not what is measured. */
export function randomText(): string {
  if (entropy.length === 0) entropy = randomBytes(150 * 1000);
  const text = entropy.toString('base64', 0, 150);
  entropy = entropy.subarray(150);
  return text;
}

/** Makes `count` things, `LANES` at a time. */
export async function each(count: number, make: (at: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < count) await make(next++);
  };
  await Promise.all(Array.from({ length: LANES }, lane));
}

export interface TurnOutput {
  state: string;
  message: string;
}

/** What the model gives in one turn, in every system. */
export function turnOutput(): TurnOutput {
  return { state: randomText(), message: randomText() };
}

export interface Driver {
  /** Only where a team must exist before it is used. */
  createTeam?(team: string): Promise<unknown>;
  /** Resolves when all three turns are durable. */
  chain(team: string, text: string): Promise<unknown>;
  /** Resolves when what the system writes in the background has caught up. */
  caughtUp?(): Promise<unknown>;
}

let teams = 0;

/** Keeps `lanes` chains in flight for `seconds`, and gives the time that each took, in milliseconds. */
export async function runLanes(driver: Driver, lanes: number, seconds: number): Promise<number[]> {
  const end = performance.now() + seconds * 1000;
  const times: number[] = [];
  const lane = async (): Promise<void> => {
    for (let team = '', chains = 0; performance.now() < end; chains++) {
      if (chains % CHAINS_PER_TEAM === 0) {
        team = `team-${++teams}`;
        await driver.createTeam?.(team);
      }
      times.push(await timed(() => driver.chain(team, randomText())));
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return times;
}

export async function throughput(
  system: Driver,
  seconds: number,
): Promise<{ chains: number; rate: number; cpu: number }> {
  const cpuBefore = cpuTime();
  const start = performance.now();
  const { length: chains } = await runLanes(system, LANES, seconds);
  await system.caughtUp?.();
  const turns = chains * AGENTS.length;
  return { chains, rate: (turns * 1000) / (performance.now() - start), cpu: (cpuTime() - cpuBefore) / turns };
}

export function requireTurns(stored: number, chains: number): void {
  const expected = chains * AGENTS.length;
  if (stored !== expected) throw new Error(`${chains} chains should have stored ${expected} turns, not ${stored}.`);
}
