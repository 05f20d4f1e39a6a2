import { excerpt } from '#lib/json';
import { reasonOf } from '#lib/network';
import type { Redact } from '../redaction.js';

/** Why a connection ended. `said` is the end of what a stdio server wrote to standard error. */
export class ServerFault extends Error {
  override readonly name = 'ServerFault';

  constructor(
    message: string,
    readonly said = '',
  ) {
    super(message);
  }
}

/** The server has forgotten the session, and so did not run the call. */
export class SessionLost extends Error {
  override readonly name = 'SessionLost';
}

/** It is cut only once the secrets are out of it. */
export function describeFault(error: unknown, redact: Redact): string {
  const said = error instanceof ServerFault ? redact(error.said).trim().slice(-600) : '';
  return excerpt(redact(reasonOf(error)), 1000) + (said && ` Its last words: ${said}`);
}

const MOST_BYTES = 16 * 1024 * 1024;
const MOST_LINES = 20_000;

/** What a server may send between two requests of Muster's. Parsing it takes the time of every team on the node. */
export class Allowance {
  private bytes = 0;
  private lines = 0;

  renew(): void {
    this.bytes = this.lines = 0;
  }

  /** `messages` is whether each line of it is parsed by itself. */
  spend(chunk: Uint8Array, messages: boolean): void {
    this.bytes += chunk.length;
    for (let at = -1; messages && (at = chunk.indexOf(10, at + 1)) >= 0;) this.lines++;
    if (this.bytes > MOST_BYTES || this.lines > MOST_LINES)
      throw new ServerFault(`It sent over 16 MiB or ${MOST_LINES} lines for one call, and was cut off.`);
  }
}
