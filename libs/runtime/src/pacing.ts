import { Refusal } from '#lib/rules';

/** A team with no more requests open than this is quiet, and is never held back. */
export const FEW = 16;
/** How many more it may make at once before it is, as when a page opens or a script starts. */
export const BURST = 100;
/** Between the requests of a team that is held back, in milliseconds. */
export const GAP = 2;
/** How long a quiet team counts as present after its last request. */
export const PRESENCE = 5000;
export const MOST_WAITING = 10_000;

interface Requests {
  open: number;
  /** When the next one is due, if it is held back. It lies in the past while some of its burst is left. */
  next: number;
  waiting: (() => void)[];
  expiry?: NodeJS.Timeout;
}

/**
 * Keeps one team's flood of requests from slowing the others. All teams share one thread, its commits and its garbage
 * collector, so taking turns is not enough: a quiet team only stays fast if the flood leaves the node partly idle. With
 * no quiet team about, nothing is held back.
 */
export class Pacing {
  private readonly teams = new Map<string, Requests>();
  private lastQuiet = { team: '', at: -Infinity };
  /** When a team other than that one was last quiet. */
  private quietBefore = -Infinity;

  async run<T>(team: string, request: () => Promise<T>): Promise<T> {
    const requests = this.teams.get(team) ?? { open: 0, next: -Infinity, waiting: [] };
    if (requests.waiting.length >= MOST_WAITING)
      throw new Refusal('overloaded', 'This team has too many requests waiting. Send fewer at once, and try again.');
    this.teams.set(team, requests);
    requests.open++;
    try {
      if (requests.open <= FEW && requests.waiting.length === 0) this.noteQuiet(team);
      else if (requests.waiting.length > 0 || !this.admits(team, requests)) await this.wait(team, requests);
      return await request();
    } finally {
      if (--requests.open === 0) this.forget(team, requests);
    }
  }

  /** Not before it has earned its burst again, or one batch after another would never be held back. */
  private forget(team: string, requests: Requests): void {
    clearTimeout(requests.expiry);
    if (requests.next < performance.now() - BURST * GAP) this.teams.delete(team);
    else requests.expiry = setTimeout(() => requests.open === 0 && this.forget(team, requests), BURST * GAP).unref();
  }

  private noteQuiet(team: string): void {
    if (team !== this.lastQuiet.team) this.quietBefore = this.lastQuiet.at;
    this.lastQuiet = { team, at: performance.now() };
  }

  private admits(team: string, requests: Requests): boolean {
    const now = performance.now();
    if (now - (team === this.lastQuiet.team ? this.quietBefore : this.lastQuiet.at) > PRESENCE) return true;
    if (requests.next > now) return false;
    requests.next = Math.max(requests.next, now - BURST * GAP) + GAP;
    return true;
  }

  private wait(team: string, requests: Requests): Promise<void> {
    const release = (): void => {
      while (requests.waiting.length > 0 && this.admits(team, requests)) requests.waiting.shift()?.();
      if (requests.waiting.length > 0) setTimeout(release, GAP);
    };
    if (requests.waiting.length === 0) setTimeout(release, GAP);
    return new Promise((resolve) => requests.waiting.push(resolve));
  }
}
