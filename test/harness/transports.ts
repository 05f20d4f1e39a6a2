import { credentials, Client, Metadata } from '@grpc/grpc-js';
import { connect, headers } from 'nats';
import { operations, protoPackage, routeOf } from '#lib/api';
import { pack, unpack } from '#lib/nats';
import { decode, encode } from '../../apps/server/src/grpc/codec.js';
import { atEnd } from './cleanup.js';
import { startNats } from './nats.js';
import { serve } from './server.js';

export const TRANSPORTS = ['http', 'nats', 'grpc'];

const methods = [...protoPackage().services].flatMap(([service, all]) =>
  all.map((method) => ({ ...method, path: `/muster.v1.${service}/${method.name}` })),
);

/** The streaming methods of gRPC, each with the operation that it stands on. */
export const STREAMS = methods.filter(({ kind }) => kind !== 'unary');

function headersOf({ token, key }) {
  return Object.entries({ authorization: token && `Bearer ${token}`, 'idempotency-key': key }).filter(
    ([, value]) => value,
  );
}

/** Each caller below is `(operation, input, {token, key})`, and gives the result or `{error: {code, detail}}`. */
function httpCaller(url) {
  return async (name, input, options) => {
    const { method, path, inPath, hasBody } = routeOf(operations[name]);
    const rest = Object.entries(input).filter(([key]) => !inPath.some((field) => field.name === key));
    const filled = path.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(input[key] ?? input.name));
    const response = await fetch(url + filled + (hasBody ? '' : `?${new URLSearchParams(rest)}`), {
      method,
      headers: headersOf(options),
      body: hasBody ? JSON.stringify(Object.fromEntries(rest)) : undefined,
    });
    const body = JSON.parse(await response.text());
    return response.ok ? body : { error: body };
  };
}

export async function natsClient(url) {
  const connection = await connect({ servers: url, reconnectTimeWait: 100, maxReconnectAttempts: -1 });
  atEnd(() => connection.close());
  return connection;
}

export function natsCaller(connection) {
  return async (name, input, options) => {
    const { data, headers: sent = headers() } = pack(connection, Buffer.from(JSON.stringify(input)));
    for (const [key, value] of headersOf(options)) sent.set(key, value);
    const reply = await connection.request(`muster.v1.${name}`, data, { headers: sent, timeout: 60_000 });
    return JSON.parse(Buffer.from(await unpack(connection, reply, Infinity)).toString());
  };
}

/** It shares the server's codec. test/grpc.test.ts holds that against grpcurl and proto-loader. */
export function grpcCaller(address) {
  const client = new Client(address, credentials.createInsecure(), { 'grpc.max_receive_message_length': -1 });
  atEnd(() => client.close());
  const parts = ({ path, request, response }, input, options) => {
    const metadata = new Metadata();
    for (const [key, value] of headersOf(options)) metadata.set(key, value);
    return [path, (value) => encode(request, value), (bytes) => decode(response, bytes), input, metadata];
  };
  const failure = (error) => ({ error: { code: error.metadata.get('muster-code')[0], detail: error.details } });
  const call = (name, input, options) => {
    const method = methods.find(({ operation, kind }) => operation === name && kind === 'unary');
    return new Promise((resolve) =>
      client.makeUnaryRequest(...parts(method, input, options), (error, output) =>
        resolve(error ? failure(error) : output),
      ),
    );
  };
  /** `accepted` is `{}` or the refusal, and `ended` the status that the stream ends with. */
  call.stream = (method, input, options) => {
    const stream = client.makeServerStreamRequest(...parts(method, input, options));
    const items = [];
    const ended = new Promise((resolve) => stream.on('error', (error) => resolve(failure(error))));
    const accepted = Promise.race([ended, new Promise((resolve) => stream.on('metadata', () => resolve({})))]);
    stream.on('data', (item) => items.push(item));
    return { items, accepted, ended, cancel: () => stream.cancel() };
  };
  return call;
}

/** A server with all three transports. `via.http`, `via.nats` and `via.grpc` call it, by default as the operator. */
export async function serveAll(settings = {}) {
  const nats = await startNats();
  const muster = await serve({ natsUrl: nats.url, grpcPort: 0, ...settings });
  const connection = await natsClient(nats.url);
  const grpc = grpcCaller(muster.server.grpcAddress);
  const callers = { http: httpCaller(muster.url), nats: natsCaller(connection), grpc };
  const via = Object.fromEntries(
    TRANSPORTS.map((transport) => [
      transport,
      (name, input, options) => callers[transport](name, input, { token: muster.token, ...options }),
    ]),
  );
  return { ...muster, nats, connection, via, stream: grpc.stream };
}
