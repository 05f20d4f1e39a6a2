import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { decode, encode } from '../../../dist/apps/server/src/grpc/codec.js';
import { OPERATION_NAMES, operations, protoPackage, routeOf } from '../../../dist/libs/api/src/index.js';
import { freshProcess, type FreshProcess } from '../machine/fresh-process.js';
import { jsonClient } from '../machine/http.js';
import { startNats } from '../machine/nats.js';
import { TOKEN, type Caller } from './relay.js';
import type * as Served from './served.js';

export const TRANSPORTS = ['http', 'grpc', 'nats'] as const;
export type Transport = (typeof TRANSPORTS)[number];

type Call = Caller['call'];

/** A server in a process of its own, and a client for each of the transports that it was started with. */
export interface Remote<Ways extends Transport> extends AsyncDisposable {
  url: string;
  server: FreshProcess<typeof Served>;
  via: Record<Ways, Call>;
}

const DOCKERFILE = readFileSync(new URL('../../../Dockerfile', import.meta.url), 'utf8');
/** What the image gives Node on its command line. */
export const IMAGE_FLAGS = (JSON.parse(/^ENTRYPOINT (.*)/m.exec(DOCKERFILE)?.[1] ?? '') as string[]).slice(1, -1);

const AUTHORIZATION = `Bearer ${TOKEN}`;

export async function serve<Ways extends Transport>(
  env: Record<string, string>,
  ways: readonly Ways[],
): Promise<Remote<Ways>> {
  const uses = (way: Transport): boolean => (ways as readonly Transport[]).includes(way);
  const nats = uses('nats') ? await startNats() : undefined;
  const server = freshProcess<typeof Served>(import.meta.resolve('./served.js'), { flags: IMAGE_FLAGS });
  const url = await server.call('start', {
    ...env,
    ...(nats && { MUSTER_NATS_URL: nats.url }),
    ...(uses('grpc') && { MUSTER_GRPC_PORT: '0' }),
  });
  const clients = {
    http: overHttp(url),
    grpc: uses('grpc') ? await overGrpc(await server.call('grpcAddress')) : undefined,
    nats: nats && (await overNats(nats.url)),
  };
  return {
    url,
    server,
    via: Object.fromEntries(ways.map((way) => [way, clients[way]?.call])) as Record<Ways, Call>,
    async [Symbol.asyncDispose]() {
      for (const client of Object.values(clients)) await client?.close?.();
      await server[Symbol.asyncDispose]();
      await nats?.[Symbol.asyncDispose]();
    },
  };
}

interface Client {
  call: Call;
  close?(): unknown;
}

function overHttp(url: string): Client {
  const send = jsonClient(url, { authorization: AUTHORIZATION });
  const routes = new Map(OPERATION_NAMES.map((name) => [name, routeOf(operations[name])]));
  return {
    call(name, input) {
      const { method, path, inPath, hasBody } = routes.get(name) as ReturnType<typeof routeOf>;
      const fields = input as Record<string, string>;
      const rest = Object.entries(fields).filter(([key]) => !inPath.some((field) => field.name === key));
      // A team file names its team itself.
      const filled = path.replace(/\{(\w+)\}/g, (_, key: string) =>
        encodeURIComponent(fields[key] ?? fields.name ?? ''),
      );
      return hasBody
        ? send(method, filled, Object.fromEntries(rest))
        : send(method, `${filled}?${String(new URLSearchParams(rest))}`);
    },
  };
}

async function overNats(url: string): Promise<Client> {
  const { connect, headers } = await import('nats');
  const { unpack } = await import('../../../dist/libs/nats/src/index.js');
  const text = new TextDecoder();
  const nats = await connect({ servers: url, noAsyncTraces: true });
  const signed = headers();
  signed.set('Authorization', AUTHORIZATION);
  return {
    async call(name, input) {
      const reply = await nats.request(`muster.v1.${name}`, JSON.stringify(input), {
        headers: signed,
        timeout: 90_000,
      });
      const output = JSON.parse(text.decode(await unpack(nats, reply, Infinity))) as { error?: object };
      if (output.error) throw new Error(`${name} gave ${JSON.stringify(output.error)}`);
      return output as never;
    },
    close: () => nats.close(),
  };
}

async function overGrpc(address: string): Promise<Client> {
  const grpc = await import('@grpc/grpc-js');
  const client = new grpc.Client(address, grpc.credentials.createInsecure(), { 'grpc.max_receive_message_length': -1 });
  const signed = new grpc.Metadata();
  signed.set('authorization', AUTHORIZATION);
  const methods = new Map(
    [...protoPackage().services].flatMap(([service, all]) =>
      all
        .filter(({ kind }) => kind === 'unary')
        .map((method) => [method.operation, { ...method, path: `/muster.v1.${service}/${method.name}` }] as const),
    ),
  );
  return {
    call: (name, input) =>
      new Promise((resolve, reject) => {
        const { path, request, response } = methods.get(name) ?? assert.fail(`${name} has no gRPC method.`);
        const [write, read] = [(value: object) => encode(request, value), (bytes: Buffer) => decode(response, bytes)];
        client.makeUnaryRequest(path, write, read, input, signed, (error, output) =>
          error ? reject(error) : resolve(output as never),
        );
      }),
    close: () => client.close(),
  };
}
