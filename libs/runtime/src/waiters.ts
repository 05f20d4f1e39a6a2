import type { Seq } from '#lib/rules';

/** Those who wait for a stream to reach a position. */
export class Waiters {
  private waiting: { seq: Seq; resolve: () => void; reject: (error: Error) => void }[] = [];

  get size(): number {
    return this.waiting.length;
  }

  wait(seq: Seq): Promise<void> {
    return new Promise((resolve, reject) => this.waiting.push({ seq, resolve, reject }));
  }

  release(reached: Seq): void {
    if (this.waiting.length === 0) return;
    const { waiting } = this;
    this.waiting = waiting.filter(({ seq }) => seq > reached);
    for (const waiter of waiting) if (waiter.seq <= reached) waiter.resolve();
  }

  fail(error: Error): void {
    for (const waiter of this.waiting.splice(0)) waiter.reject(error);
  }
}
