import type { Followed } from '#lib/client';
import { refresh } from './queries.js';
import { api } from './session.js';

const RECONNECT = 1000;
const BETWEEN_REFRESHES = 200;

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** A team's events as they happen, each once and in order, however often the connection drops. */
export class Feed {
  private readonly listeners = new Set<(item: Followed) => void>();
  private isStale = false;
  private isRefreshing = false;

  constructor(
    readonly team: string,
    private after: number,
  ) {}

  listen(listener: (item: Followed) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        for await (const item of api().follow({ team: this.team, after: this.after, tokens: true }, signal)) {
          if (!signal.aborted) this.tell(item);
        }
      } catch {
        // The shell says when the server is away or the token is refused.
        await pause(RECONNECT);
      }
    }
  }

  private tell(item: Followed): void {
    for (const listener of this.listeners) listener(item);
    if (item.type === 'token') return;
    this.after = item.seq;
    this.isStale = true;
    if (!this.isRefreshing) void this.keepFresh();
  }

  /** However fast events come, one round of reads is under way at a time, and one follows the last event. */
  private async keepFresh(): Promise<void> {
    this.isRefreshing = true;
    while (this.isStale) {
      await pause(BETWEEN_REFRESHES);
      this.isStale = false;
      await refresh(this.team);
    }
    this.isRefreshing = false;
  }
}
