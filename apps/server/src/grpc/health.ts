import { setTimeout as delay } from 'node:timers/promises';
import type { ProtoMessage } from '#lib/api';
import { Refusal } from '#lib/rules';
import { HEALTH_STATUSES } from './descriptors.js';
import type { Methods } from './methods.js';

const LOOK_EVERY = 1000;

function messageOf(name: string, field: string, type: 'string' | 'integer'): ProtoMessage {
  return { name, fields: [{ name: field, number: 1, type, label: 'required', doc: '' }], reserved: [], isList: false };
}

const TYPES = {
  request: messageOf('HealthCheckRequest', 'service', 'string'),
  response: messageOf('HealthCheckResponse', 'status', 'integer'),
};

/** The standard health service. It says what /readyz says, for the server as a whole and for each of `services`. */
export function addHealth(methods: Methods, services: string[], isReady: () => Promise<boolean>): void {
  const isKnown = (service: unknown): boolean => service === '' || services.includes(service as string);
  const look = async (service: unknown): Promise<number> =>
    HEALTH_STATUSES.indexOf(!isKnown(service) ? 'SERVICE_UNKNOWN' : (await isReady()) ? 'SERVING' : 'NOT_SERVING');

  methods.unary('/grpc.health.v1.Health/Check', TYPES, false, async ({ service }) => {
    if (!isKnown(service)) throw new Refusal('not_found', `No service ${JSON.stringify(service)}.`);
    return { status: await look(service) };
  });
  methods.stream('/grpc.health.v1.Health/Watch', TYPES, async function* ({ service }, { signal }) {
    for (let last; ; await delay(LOOK_EVERY, undefined, { signal }).catch(() => undefined)) {
      const status = await look(service);
      if (status !== last) yield [{ status }];
      if (signal?.aborted) return;
      last = status;
    }
  });
}
