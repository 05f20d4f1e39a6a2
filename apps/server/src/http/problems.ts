import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { isRetryable, problemOf } from '#lib/api';
import { Refusal } from '#lib/rules';
import { tooLarge } from '../transport.js';

export function sendProblem(reply: FastifyReply, refusal: Refusal): FastifyReply {
  const problem = problemOf(refusal);
  if (isRetryable(refusal.code)) reply.header('retry-after', '1');
  if (refusal.code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  return reply.code(problem.status).type('application/problem+json').send(JSON.stringify(problem));
}

/** Makes a problem document of whatever goes wrong, also before a request reaches its operation. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly bodyLimit: number) {}

  catch(error: Error & { statusCode?: number }, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void sendProblem(reply, error instanceof Refusal ? error : this.refusalFor(error, reply));
  }

  private refusalFor(error: Error & { statusCode?: number }, { request }: FastifyReply): Refusal {
    const status = error instanceof HttpException ? error.getStatus() : (error.statusCode ?? 500);
    if (status === 404)
      return new Refusal('not_found', `No route ${request.method} ${request.url}. The routes are listed at /docs.`);
    if (status === 413) return tooLarge(this.bodyLimit);
    return new Refusal(status < 500 ? 'invalid' : 'internal', error.message);
  }
}
