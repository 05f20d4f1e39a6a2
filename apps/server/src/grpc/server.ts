import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { PROTO_PACKAGE, protoPackage, type InputOf, type OperationName, type ProtoMethod } from '#lib/api';
import type { Credentials, Muster } from '#lib/service';
import { SettingError } from '#lib/settings';
import type { ServerConfig } from '../config.js';
import type { Traffic } from '../traffic.js';
import { hostAndPort, reachable, waits, type Transport } from '../transport.js';
import { fileDescriptors } from './descriptors.js';
import { addHealth } from './health.js';
import { Methods } from './methods.js';
import { repeat } from './repeat.js';

/** A list of one-digit numbers takes 5.5 times as many bytes in a `Value` as in JSON. */
const MOST_GROWTH = 6;
/** How long the last answers have to leave, once every handler has ended. */
const LAST_BYTES = 1000;

function addMethod(methods: Methods, muster: Muster, path: string, method: ProtoMethod): void {
  const name = method.operation as OperationName;
  const call = (input: object, credentials: Credentials): Promise<object> =>
    muster.call(name, input as InputOf<OperationName>, credentials);
  switch (method.kind) {
    case 'unary':
      return methods.unary(path, method, waits(name), call);
    case 'repeat':
      return methods.stream(path, method, (input, credentials) => repeat(call, input, credentials));
    case 'follow':
      return methods.stream(path, method, (input, credentials) =>
        muster.follow(input as { team: string }, credentials),
      );
  }
}

export async function listenGrpc(
  port: number,
  muster: Muster,
  { host, bodyLimit }: ServerConfig,
  traffic: Traffic,
): Promise<Transport & { address: string }> {
  const api = protoPackage();
  const server = new Server({
    'grpc.max_receive_message_length': MOST_GROWTH * bodyLimit,
    // Finds clients that have vanished, whose streams would otherwise stay for ever.
    'grpc.keepalive_time_ms': 30_000,
    'grpc.enable_channelz': 0,
  });
  const onFault = (err: unknown): void => muster.parts.logger.error({ err }, 'A gRPC call failed.');
  const methods = new Methods(server, traffic, { bodyLimit, problem: api.problem, onFault });
  for (const [service, all] of api.services)
    for (const method of all) addMethod(methods, muster, `/${PROTO_PACKAGE}.${service}/${method.name}`, method);
  const services = [...api.services.keys()].map((service) => `${PROTO_PACKAGE}.${service}`);
  addHealth(methods, services, async () => !traffic.isLeaving && muster.isReady());
  const described = { all: { fileDescriptorProtos: fileDescriptors(api) } };
  new ReflectionService(described as unknown as ConstructorParameters<typeof ReflectionService>[0]).addToServer(server);

  const bind = promisify(server.bindAsync.bind(server));
  const bound = await bind(hostAndPort(host, port), ServerCredentials.createInsecure()).catch((cause: Error) => {
    server.forceShutdown();
    throw new SettingError(`gRPC cannot listen: ${cause.message}. Choose another port, or 0 for any free one.`, {
      cause,
    });
  });
  let ended: Promise<unknown> | undefined;
  return {
    address: reachable(host, bound),
    stop() {
      ended = new Promise((resolve) => server.tryShutdown(resolve));
      methods.endStreams();
      return Promise.resolve();
    },
    async close() {
      await Promise.race([ended, delay(LAST_BYTES, undefined, { ref: false })]);
      server.forceShutdown();
    },
  };
}
