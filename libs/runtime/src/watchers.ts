/** The requests that are held open until a stream has news for them. */
export class Watchers {
  /** How each is ended, and what it waits for. */
  private readonly watchers = new Map<() => void, () => boolean>();

  get size(): number {
    return this.watchers.size;
  }

  /** Resolves when `hasNews` is true at a `notify`, after `patience` milliseconds, or when the signal fires. */
  wait(hasNews: () => boolean, patience: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.watchers.delete(finish);
        signal.removeEventListener('abort', finish);
        resolve();
      };
      const timer = setTimeout(finish, patience);
      this.watchers.set(finish, hasNews);
      signal.addEventListener('abort', finish);
    });
  }

  notify(): void {
    for (const [finish, hasNews] of this.watchers) if (hasNews()) finish();
  }

  dismiss(): void {
    for (const finish of this.watchers.keys()) finish();
  }
}
