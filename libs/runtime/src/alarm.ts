import type { Instant } from '#lib/rules';
import type { Clock } from './clock.js';

/** One timer for all of a stream's deadlines. It may ring early, which is cheaper than following each that is cleared. */
export class Alarm<Input> {
  private timer: { at: Instant; cancel: () => void } | undefined;
  private stopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly next: () => { at: Instant; input: Input } | undefined,
    private readonly report: (input: Input) => void,
  ) {}

  arm(): void {
    const at = this.next()?.at;
    if (at === undefined || this.stopped || (this.timer && this.timer.at <= at)) return;
    this.timer?.cancel();
    this.timer = { at, cancel: this.clock.at(at, () => this.ring()) };
  }

  stop(): void {
    this.stopped = true;
    this.timer?.cancel();
  }

  private ring(): void {
    for (let due = this.next(); due && due.at <= this.clock.now() && !this.stopped; due = this.next())
      this.report(due.input);
    this.timer = undefined;
    this.arm();
  }
}
