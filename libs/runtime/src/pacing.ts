import { Refusal } from '#lib/rules';

/** A team with no more requests open than this is never held back. */
export const UNPACED = 1;
/** The milliseconds between the requests of a team that is held back. A change also costs the turns that it starts. */
export const GAPS = { change: 10, read: 1, control: 10 };
export type RequestKind = keyof typeof GAPS;

/** It may make this many milliseconds' worth of requests at once, as when a page opens. */
export const BURST = 250;
/** How long a quiet team counts as present after its last request. */
export const PRESENCE = 5000;
export const MOST_WAITING = 3000;

/**
 * One team's requests of one kind. They have a line of their own, so that a crowd of readers holds up no change, and a
 * flood does not hold up the stop that is meant to end it.
 */
class Line {
  /** When the next one is due. It lies in the past while some of the burst is left. */
  private next = -Infinity;
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly gap: number,
    private readonly isShared: () => boolean,
  ) {}

  /** It has most of its burst. */
  get isRested(): boolean {
    return this.next < performance.now() - BURST / 2;
  }

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  join(): Promise<void> | undefined {
    if (this.isEmpty && this.admits()) return undefined;
    if (this.waiting.length >= MOST_WAITING)
      throw new Refusal('overloaded', 'This team has too many requests waiting. Send fewer at once, and try again.');
    if (this.isEmpty) setTimeout(() => this.release(), this.gap);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private admits(): boolean {
    const now = performance.now();
    if (this.next > now) return !this.isShared();
    this.next = Math.max(this.next + this.gap, now - BURST + 2 * this.gap);
    return true;
  }

  private release(): void {
    while (!this.isEmpty && this.admits()) this.waiting.shift()?.();
    if (!this.isEmpty) setTimeout(() => this.release(), this.gap);
  }
}

interface Requests {
  open: number;
  /** Only once it has had more than that open. */
  lines?: Record<RequestKind, Line>;
  expiry?: NodeJS.Timeout;
}

/**
 * Keeps one team's flood of requests from slowing the others. All teams share one thread, its commits and its garbage
 * collector, so taking turns is not enough: a quiet team only stays fast if the flood leaves the node mostly idle. With
 * no quiet team about, nothing is held back.
 */
export class Pacing {
  private readonly teams = new Map<string, Requests>();
  private lastQuiet = { team: '', at: -Infinity };
  /** When a team other than that one was last quiet. */
  private quietBefore = -Infinity;

  async run<T>(team: string, kind: RequestKind, request: () => Promise<T>): Promise<T> {
    const requests = this.teams.get(team) ?? { open: 0 };
    this.teams.set(team, requests);
    try {
      if (++requests.open > UNPACED) requests.lines ??= this.linesFor(team);
      if (isQuiet(requests)) this.noteQuiet(team);
      const line = requests.lines?.[kind];
      const turn = line && (requests.open > UNPACED || !line.isEmpty) && line.join();
      if (turn) await turn;
      return await request();
    } finally {
      requests.open--;
      this.forget(team, requests);
    }
  }

  private linesFor(team: string): Requests['lines'] {
    const isShared = (): boolean =>
      performance.now() - (team === this.lastQuiet.team ? this.quietBefore : this.lastQuiet.at) < PRESENCE;
    const line = (kind: RequestKind): Line => new Line(GAPS[kind], isShared);
    return { change: line('change'), read: line('read'), control: line('control') };
  }

  private noteQuiet(team: string): void {
    if (team !== this.lastQuiet.team) this.quietBefore = this.lastQuiet.at;
    this.lastQuiet = { team, at: performance.now() };
  }

  /** Not before it has its whole burst again, or one small batch after another would never be held back. */
  private forget(team: string, requests: Requests): void {
    if (requests.open > 0) return;
    clearTimeout(requests.expiry);
    if (!requests.lines) this.teams.delete(team);
    else requests.expiry = setTimeout(() => requests.open === 0 && this.teams.delete(team), BURST).unref();
  }
}

function isQuiet({ lines }: Requests): boolean {
  return !lines || Object.values(lines).every((line) => line.isRested);
}
