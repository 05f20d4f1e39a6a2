import type { Instant } from '#lib/rules';

/** The time that the rules are told, and the timer behind their deadlines. */
export interface Clock {
  now(): Instant;
  /** Calls back once, at or before `time`, and returns how to cancel that. */
  at(time: Instant, callback: () => void): () => void;
}

/** A timer does not count the time that a laptop sleeps, so a far deadline is looked at again now and then. */
const LONGEST_TIMER = 60_000;

export const systemClock: Clock = {
  now: Date.now,
  at(time, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(0, time - Date.now()), LONGEST_TIMER)).unref();
    return () => clearTimeout(timer);
  },
};

/** A clock that moves only when told to, so that a test of a seven-day wait takes no time. */
export class VirtualClock implements Clock {
  private readonly timers = new Set<{ time: Instant; callback: () => void }>();

  constructor(private time: Instant = Date.now()) {}

  now(): Instant {
    return this.time;
  }

  at(time: Instant, callback: () => void): () => void {
    const timer = { time, callback };
    this.timers.add(timer);
    if (time <= this.time) setImmediate(() => this.advance(0));
    return () => this.timers.delete(timer);
  }

  advance(duration: number): void {
    this.time += duration;
    for (const timer of [...this.timers].sort((a, b) => a.time - b.time)) {
      if (timer.time <= this.time && this.timers.delete(timer)) timer.callback();
    }
  }
}
