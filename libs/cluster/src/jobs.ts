import { Refusal, type RefusalCode } from '#lib/rules';

/** `pending` says that the node is alive and still at it, so the sender should ask again. */
export type Outcome =
  | { result: object }
  | { refusal: { code: RefusalCode; message: string; details?: Record<string, unknown> } }
  | { pending: true };

/** How long a node works on a request before it says `pending`. */
export const SIGN_OF_LIFE = 1500;

interface Job {
  outcome: Promise<Outcome>;
  abandoned: AbortController;
  expiry?: NodeJS.Timeout;
}

function refused(error: unknown): Outcome {
  const { code, message, details } = error instanceof Refusal ? error : new Refusal('internal', String(error));
  return { refusal: { code, message, details } };
}

/** The requests that other nodes are waiting for. Asking again for one joins it, and one that nobody asks for is given up. */
export class Jobs {
  private readonly jobs = new Map<string, Job>();

  async attend(id: string, work: (signal: AbortSignal) => Promise<object>): Promise<Outcome> {
    const job = this.jobs.get(id) ?? this.begin(id, work);
    clearTimeout(job.expiry);
    let timer: NodeJS.Timeout | undefined;
    const slow = new Promise<Outcome>((resolve) => (timer = setTimeout(resolve, SIGN_OF_LIFE, { pending: true })));
    const outcome = await Promise.race([job.outcome, slow]);
    clearTimeout(timer);
    if (!('pending' in outcome)) this.jobs.delete(id);
    else job.expiry = setTimeout(() => this.jobs.delete(id) && job.abandoned.abort(), SIGN_OF_LIFE).unref();
    return outcome;
  }

  /** A job that waits for something is answered as things stand. */
  abandon(id: string): void {
    this.jobs.get(id)?.abandoned.abort();
  }

  private begin(id: string, work: (signal: AbortSignal) => Promise<object>): Job {
    const abandoned = new AbortController();
    const job = { abandoned, outcome: work(abandoned.signal).then((result) => ({ result }), refused) };
    this.jobs.set(id, job);
    return job;
  }
}
