import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { ListEvents } from '#lib/api';
import type { Credentials, Frame, Muster } from '#lib/service';

function encode({ event, token }: Frame): string {
  return event
    ? `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`
    : `event: token\ndata: ${JSON.stringify(token)}\n\n`;
}

/** Follows a team as server-sent events. A failure after the first page ends the stream, and the client reconnects. */
export async function streamEvents(
  muster: Muster,
  input: ListEvents,
  credentials: Credentials,
  reply: FastifyReply,
): Promise<FastifyReply> {
  const resumed = reply.request.headers['last-event-id'];
  const after = resumed ? Number(resumed) : input.after;
  const pages = muster.follow({ team: input.team, after, tokens: input.tokens_after !== undefined }, credentials);
  // The first page is asked for before the headers go out, so that a refusal is an ordinary error response.
  const first = await pages.next();
  async function* body(): AsyncGenerator<string> {
    for (let page = first; !page.done; page = await pages.next().catch(() => pages.return(undefined))) {
      yield page.value.map(encode).join('') || ': still here\n\n';
    }
  }
  const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
  return reply.headers(headers).send(Readable.from(body(), { objectMode: false }));
}
