import { check, operations, type ExposureView, type InputOf, type OutputOf } from '#lib/api';
import { isRefusal, Refusal } from '#lib/rules';
import { writeAddress } from '#lib/team';
import type { Parts } from '../parts.js';
import { ExposureKeys, unknownKey } from './exposure-keys.js';

type TaskOperation = 'exposure.send' | 'exposure.task' | 'exposure.cancel';

/** All that a peer's key can do. */
export interface PeerAccess {
  exposure: ExposureView;
  call<Name extends TaskOperation>(
    name: Name,
    input: Omit<InputOf<Name>, 'team' | 'exposure'>,
  ): Promise<OutputOf<Name>>;
}

/** Of any kind, by key and node. The team's rules count the tasks. */
const REQUESTS_PER_MINUTE = 3000;

export class PeerAdmission {
  readonly keys: ExposureKeys;
  private readonly requests = new Map<string, number>();
  private minute = 0;

  constructor(private readonly parts: Parts) {
    this.keys = new ExposureKeys(parts.options.secret);
  }

  async admit(id: string, key: string | undefined, signal: AbortSignal): Promise<PeerAccess> {
    const { account, team } = this.keys.open(key, id);
    this.count(id);
    const [place, principal] = [{ team, exposure: id }, { account, name: 'peer', role: 'service' } as const];
    const exposure = await this.parts.perform('exposure.get', place, { principal }).catch((error: unknown) => {
      throw isRefusal(error, 'not_found') ? unknownKey() : error;
    });
    const caller = { principal: { ...principal, name: writeAddress({ name: exposure.peer, peer: true }) } };
    return {
      exposure,
      call: async (name, input) =>
        this.parts.perform(
          name,
          check<object>(operations[name].input, { ...input, ...place }) as never,
          caller,
          signal,
        ),
    };
  }

  private count(id: string): void {
    const minute = Math.floor(this.parts.clock.now() / 60_000);
    if (minute !== this.minute) this.requests.clear();
    this.minute = minute;
    const made = (this.requests.get(id) ?? 0) + 1;
    this.requests.set(id, made);
    if (made > REQUESTS_PER_MINUTE)
      throw new Refusal('overloaded', `This key may make ${REQUESTS_PER_MINUTE} requests a minute. Try later.`);
  }
}
