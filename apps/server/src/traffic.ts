/** The requests that a node has taken and not yet answered, on any transport. A shutdown waits for them. */
export class Traffic {
  /** The node has begun to shut down. It still answers, but clients should go elsewhere. */
  isLeaving = false;
  private open = 0;
  private onQuiet: (() => void) | undefined;

  /** Counts a request until the function that this gives is called, once. */
  begin(): () => void {
    this.open++;
    return () => {
      if (--this.open === 0) this.onQuiet?.();
    };
  }

  /** Resolves when no request is open. */
  async quiet(): Promise<void> {
    if (this.open > 0) await new Promise<void>((resolve) => (this.onQuiet = resolve));
  }
}
