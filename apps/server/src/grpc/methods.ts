import { once } from 'node:events';
import {
  Metadata,
  type sendUnaryData,
  type Server,
  type ServerUnaryCall,
  type ServerWritableStream,
} from '@grpc/grpc-js';
import type { ProtoMessage } from '#lib/api';
import { byteLength } from '#lib/json';
import { Refusal } from '#lib/rules';
import type { Credentials } from '#lib/service';
import type { Traffic } from '../traffic.js';
import { credentialsFrom, tooLarge } from '../transport.js';
import { decode, encode } from './codec.js';
import { statusOf } from './status.js';

type Call = ServerUnaryCall<Buffer, Buffer> | ServerWritableStream<Buffer, Buffer>;
type Handler<Output> = (input: Record<string, unknown>, credentials: Credentials) => Output;

interface Types {
  request: ProtoMessage;
  response: ProtoMessage;
}

/** Messages are decoded in the handler and not by grpc-js, so that a bad one is refused like any other bad input. */
const asIs = (bytes: Buffer): Buffer => bytes;

/** Puts functions of plain JSON on a gRPC server. */
export class Methods {
  private readonly streams = new Set<AbortController>();
  private isStopped = false;

  constructor(
    private readonly server: Server,
    private readonly traffic: Traffic,
    private readonly settings: { bodyLimit: number; problem: ProtoMessage; onFault: (error: unknown) => void },
  ) {}

  unary(path: string, types: Types, waits: boolean, handler: Handler<Promise<object>>): void {
    const serve = (call: ServerUnaryCall<Buffer, Buffer>, answer: sendUnaryData<Buffer>): void =>
      void this.run(call, types, waits ? new AbortController() : undefined, async (input, credentials) =>
        answer(null, encode(types.response, await handler(input, credentials))),
      ).catch((error: unknown) => answer(this.statusFor(error)));
    this.server.register(path, serve, asIs, asIs, 'unary');
  }

  /** `handler` gives batches, and is not asked for another while the client is behind. Its first accepts the call. */
  stream(path: string, types: Types, handler: Handler<AsyncIterable<object[]>>): void {
    const serve = (call: ServerWritableStream<Buffer, Buffer>): void => {
      const end = new AbortController();
      if (this.isStopped) end.abort();
      this.streams.add(end);
      void this.run(call, types, end, async (input, credentials) => {
        let isAccepted = false;
        for await (const batch of handler(input, credentials)) {
          if (!isAccepted) call.sendMetadata(new Metadata());
          isAccepted = true;
          for (const item of batch) call.write(encode(types.response, item));
          if (call.writableNeedDrain) await once(call, 'drain', { signal: credentials.signal }).catch(() => undefined);
        }
        // No stream has an end of its own, and a client takes OK as a reason not to come back.
        throw new Refusal('unavailable', 'This node is shutting down. Call again, to go on from where you are.');
      })
        .catch((error: unknown) => call.cancelled || call.emit('error', this.statusFor(error)))
        .finally(() => this.streams.delete(end));
    };
    this.server.register(path, serve, asIs, asIs, 'serverStream');
  }

  endStreams(): void {
    this.isStopped = true;
    for (const stream of this.streams) stream.abort();
  }

  private async run(
    call: Call,
    { request }: Types,
    gone: AbortController | undefined,
    work: Handler<Promise<void>>,
  ): Promise<void> {
    const done = this.traffic.begin();
    const abort = (): void => gone?.abort();
    if (gone) call.once('cancelled', abort);
    try {
      const { bodyLimit } = this.settings;
      const input = decode(request, call.request);
      // A `Value` can be several times as large as its JSON, and what HTTP takes must work here too.
      if (call.request.length > bodyLimit && byteLength(JSON.stringify(input)) > bodyLimit) throw tooLarge(bodyLimit);
      await work(
        input,
        credentialsFrom((name) => call.metadata.get(name)[0]?.toString(), gone?.signal),
      );
    } finally {
      // grpc-js also says this of every call that has been answered, and an abort is costly.
      call.off('cancelled', abort);
      done();
    }
  }

  private statusFor(error: unknown): ReturnType<typeof statusOf> {
    if (error instanceof Refusal) return statusOf(error, this.settings.problem);
    this.settings.onFault(error);
    return this.statusFor(new Refusal('internal', 'The server failed on this request. Its log has the cause.'));
  }
}
