/** What this node has read lately. A change that another node makes takes up to `trust` milliseconds to show. */
export class Recent<T> {
  /** The oldest first. */
  private readonly kept = new Map<string, { value: Promise<T>; until: number }>();

  constructor(private readonly trust: number) {}

  /** Callers at the same time share one `read`. A failure is not kept. */
  get(key: string, read: () => Promise<T>): Promise<T> {
    const now = performance.now();
    const known = this.kept.get(key);
    if (known && now < known.until) return known.value;
    for (const [old, { until }] of this.kept) {
      if (now < until) break;
      this.kept.delete(old);
    }
    const value = read();
    this.kept.set(key, { value, until: now + this.trust });
    value.catch(() => this.kept.get(key)?.value === value && this.kept.delete(key));
    return value;
  }

  forget(key: string): void {
    this.kept.delete(key);
  }

  forgetAll(): void {
    this.kept.clear();
  }
}
