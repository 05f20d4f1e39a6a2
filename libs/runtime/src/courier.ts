import { setTimeout as delay } from 'node:timers/promises';
import { streamFor, type StreamRef } from '#lib/log';
import { Refusal, RUNTIME, type InputOf, type Letter, type LetterInputs } from '#lib/rules';

export type LetterInput = InputOf<LetterInputs<unknown>>;

/** Submits an input to a stream on whichever node holds it, and resolves once that stream has logged it. */
export type Deliver = (to: StreamRef, input: LetterInput) => Promise<unknown>;

const FINAL = ['invalid', 'forbidden', 'not_found', 'conflict', 'over_limit'];
const LONGEST_PAUSE = 10_000;

/** Carries a stream's letters, one at a time to each receiver, so that a receiver that is away holds up no other. */
export class Courier {
  private readonly busy = new Set<string>();
  private stopped = false;

  constructor(
    private readonly from: StreamRef,
    private readonly deliver: Deliver,
    private readonly report: (input: LetterInput) => void,
  ) {}

  get isIdle(): boolean {
    return this.busy.size === 0;
  }

  /** `letters` are those of the outbox that are durable. */
  carry(letters: Letter[]): void {
    for (const letter of letters) {
      const to = streamFor(letter.to.kind, this.from.account, letter.to.name);
      if (this.busy.has(to.id)) continue;
      this.busy.add(to.id);
      void this.persist(to, letter);
    }
  }

  stop(): void {
    this.stopped = true;
  }

  private async persist(to: StreamRef, { id, time, body }: Letter): Promise<void> {
    const postmark = { from: this.from.id, id, time };
    let refused: string | undefined;
    const refusal = await this.insist(to, { type: 'letter.received', actor: RUNTIME, data: { ...postmark, body } });
    if (refusal && !refusal.details?.received) {
      // A copy may still be on its way. Whichever of the two the receiver logs first settles it.
      const data = { ...postmark, reason: refusal.message };
      const overtaken = await this.insist(to, { type: 'letter.declined', actor: RUNTIME, data });
      if (!overtaken?.details?.received) refused = refusal.message;
    }
    this.busy.delete(to.id);
    if (!this.stopped) this.report({ type: 'letter.delivered', actor: RUNTIME, data: { letter: id, refused } });
  }

  /** Tries until the receiver has logged the input, or has refused it for good. */
  private async insist(to: StreamRef, input: LetterInput): Promise<Refusal | undefined> {
    for (let pause = 100; !this.stopped; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      try {
        await this.deliver(to, input);
        break;
      } catch (error) {
        if (error instanceof Refusal && FINAL.includes(error.code)) return error;
        await delay(pause, undefined, { ref: false });
      }
    }
    return undefined;
  }
}
