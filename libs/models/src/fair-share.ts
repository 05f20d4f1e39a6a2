/** Caps the calls under way. A place that comes free goes to the waiting team with the fewest, and among equals in turn. */
export class FairShare {
  private readonly running = new Map<string, number>();
  private readonly waiting = new Map<string, Set<() => void>>();

  constructor(private free: number) {}

  async run<T>(team: string, signal: AbortSignal, call: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.free > 0) this.count(team, 1);
    else await this.wait(team, signal);
    try {
      return await call();
    } finally {
      this.count(team, -1);
      this.admitNext();
    }
  }

  private count(team: string, change: 1 | -1): void {
    this.free -= change;
    const calls = (this.running.get(team) ?? 0) + change;
    if (calls === 0) this.running.delete(team);
    else this.running.set(team, calls);
  }

  private wait(team: string, signal: AbortSignal): Promise<void> {
    const queue = this.waiting.get(team) ?? new Set();
    this.waiting.set(team, queue);
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        queue.delete(admit);
        if (queue.size === 0) this.waiting.delete(team);
        signal.removeEventListener('abort', giveUp);
      };
      const admit = (): void => {
        leave();
        if (this.waiting.delete(team)) this.waiting.set(team, queue);
        this.count(team, 1);
        resolve();
      };
      const giveUp = (): void => {
        leave();
        reject(signal.reason as Error);
      };
      queue.add(admit);
      signal.addEventListener('abort', giveUp);
    });
  }

  private admitNext(): void {
    let next: Set<() => void> | undefined;
    let fewest = Infinity;
    // It stops at the first team with nothing running, so it looks at no more teams than there are places.
    for (const [team, queue] of this.waiting) {
      const calls = this.running.get(team) ?? 0;
      if (calls < fewest) [next, fewest] = [queue, calls];
      if (calls === 0) break;
    }
    const [admit] = next ?? [];
    admit?.();
  }
}
