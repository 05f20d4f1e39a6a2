import type { FastifyInstance, FastifyReply } from 'fastify';
import {
  OPERATION_NAMES,
  operations,
  routeOf,
  StateValue,
  type InputOf,
  type ListEvents,
  type Operation,
  type OperationName,
} from '#lib/api';
import type { Muster } from '#lib/service';
import { credentialsFrom, parseBody, waits } from '../transport.js';
import { streamEvents } from './event-stream.js';
import { inputOf } from './requests.js';

export function whenGone(reply: FastifyReply): AbortSignal {
  const gone = new AbortController();
  reply.raw.once('close', () => reply.raw.writableFinished || gone.abort());
  return gone.signal;
}

/** Gives each operation its route. */
export function addRoutes(fastify: FastifyInstance, muster: Muster): void {
  // Whatever a body claims to be it is read as JSON, so `curl -d` works without a header.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_: unknown, bytes: Buffer) =>
    Promise.resolve(bytes).then(parseBody),
  );

  for (const name of OPERATION_NAMES) {
    const operation: Operation = operations[name];
    const route = routeOf(operation);
    fastify.route({
      method: route.method,
      url: route.path.replace(/\{(\w+)\}/g, ':$1'),
      exposeHeadRoute: false,
      async handler(request, reply) {
        const input = inputOf(route, request) as InputOf<OperationName>;
        const gone = waits(name) ? whenGone(reply) : undefined;
        const credentials = credentialsFrom((header) => request.headers[header]?.toString(), gone);
        if (name === 'event.list' && request.headers.accept?.includes('text/event-stream')) {
          return streamEvents(muster, input as ListEvents, credentials, reply);
        }
        const output = await muster.call(name, input, credentials);
        if (operation.output === StateValue) reply.header('etag', `"${(output as StateValue).version}"`);
        return output;
      },
    });
  }
}
