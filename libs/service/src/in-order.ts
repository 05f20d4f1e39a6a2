/** Runs the work of one key a piece after another, whether or not the piece before succeeded. */
export class InOrder {
  private readonly latest = new Map<string, Promise<unknown>>();

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const done = (this.latest.get(key) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = done
      .catch(() => undefined)
      .then(() => this.latest.get(key) === settled && this.latest.delete(key));
    this.latest.set(key, settled);
    return done;
  }
}
