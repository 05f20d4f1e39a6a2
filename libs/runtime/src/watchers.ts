/** The requests that are held open until a stream has news for them. */
export class Watchers {
  private readonly watchers = new Map<() => boolean, () => void>();

  get size(): number {
    return this.watchers.size;
  }

  /** Resolves when `hasNews` is true at a `notify`, after `patience` milliseconds, or when the signal fires. */
  wait(hasNews: () => boolean, patience: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const key = (): boolean => hasNews();
      const finish = (): void => {
        clearTimeout(timer);
        this.watchers.delete(key);
        signal.removeEventListener('abort', finish);
        resolve();
      };
      const timer = setTimeout(finish, patience);
      this.watchers.set(key, finish);
      signal.addEventListener('abort', finish);
    });
  }

  notify(): void {
    for (const [hasNews, finish] of this.watchers) if (hasNews()) finish();
  }

  dismiss(): void {
    for (const finish of this.watchers.values()) finish();
  }
}
