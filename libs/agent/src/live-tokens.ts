import type { Seq } from '#lib/rules';

/** A fragment of an answer that is still being written. `after` is the last event that was visible at the time. */
export interface Token {
  id: number;
  after: Seq;
  chain: Seq;
  call: Seq;
  agent: string;
  text: string;
}

const KEPT = 1000;

/** The latest fragments of a team's answers, for those who watch. They are never stored, and may be missed. */
export class LiveTokens {
  private tokens: Token[] = [];
  /** Starting from the clock keeps a watcher's cursor valid when the team moves to another host. */
  private lastId = Date.now() * 1000;

  constructor(private readonly onToken: () => void) {}

  add(token: Omit<Token, 'id'>): void {
    if (this.tokens.length >= 2 * KEPT) this.tokens = this.tokens.slice(-KEPT);
    this.tokens.push({ id: ++this.lastId, ...token });
    this.onToken();
  }

  since(id: number, after: Seq): Token[] {
    const unseen = this.tokens.slice(Math.max(0, this.tokens.length - (this.lastId - id)));
    return unseen.filter((token) => token.after >= after);
  }
}
