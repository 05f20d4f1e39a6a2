import { Controller, Inject } from '@nestjs/common';
import { Ctx, MessagePattern, Payload, type NatsContext } from '@nestjs/microservices';
import { Match, type MsgHdrs } from 'nats';
import { OPERATION_NAMES, problemOf, type InputOf, type OperationName } from '#lib/api';
import { excerpt, nearest } from '#lib/json';
import { Refusal } from '#lib/rules';
import { Muster } from '#lib/service';
import { credentialsFrom, parseBody } from '../transport.js';

const PREFIX = 'muster.v1.';
const NAMES = new Set<string>(OPERATION_NAMES);

/** A request's bytes, which may still have to be collected from the sender. */
export interface Body {
  read(): Promise<Uint8Array>;
}

function operationAt(subject: string): OperationName {
  const name = subject.slice(PREFIX.length);
  if (NAMES.has(name)) return name as OperationName;
  const guess = nearest(name, OPERATION_NAMES);
  const hint = guess ? `Did you mean ${PREFIX}${guess}?` : 'The operations are listed at /docs.';
  throw new Refusal('not_found', `No operation at ${excerpt(subject, 100)}. ${hint}`);
}

/** One subscription takes them all, so that a misspelt operation gets an answer too. */
@Controller()
export class OperationsController {
  constructor(@Inject(Muster) private readonly muster: Muster) {}

  @MessagePattern(`${PREFIX}>`)
  async answer(@Payload() body: Body, @Ctx() context: NatsContext): Promise<object> {
    try {
      const name = operationAt(context.getSubject());
      const input = parseBody(await body.read()) as InputOf<OperationName>;
      const headers = context.getHeaders() as MsgHdrs | undefined;
      const credentials = credentialsFrom((key) => headers?.values(key, Match.IgnoreCase)[0]);
      return await this.muster.call(name, input, credentials);
    } catch (error) {
      if (error instanceof Refusal) return { error: problemOf(error) };
      throw error;
    }
  }
}
