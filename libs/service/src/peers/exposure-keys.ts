import { Refusal } from '#lib/rules';
import { Sealer } from '../access/sealing.js';

const PREFIX = 'mpk_';

export function unknownKey(): Refusal {
  return new Refusal(
    'unauthenticated',
    'Send the key of this address, as "Authorization: Bearer KEY". It may have been revoked.',
  );
}

/**
 * A peer's key is its account and team, sealed for one exposure. So nothing of it is stored, it is no token of the API,
 * and it is worth nothing once the team's log says that the exposure has ended.
 */
export class ExposureKeys {
  private readonly sealer: Sealer;

  constructor(secret: string) {
    this.sealer = new Sealer(secret, 'keys of exposures');
  }

  issue(account: string, team: string, exposure: string): string {
    return PREFIX + this.sealer.sealText(JSON.stringify([account, team]), exposure);
  }

  open(key: string | undefined, exposure: string): { account: string; team: string } {
    try {
      const sealed = key?.startsWith(PREFIX) ? key.slice(PREFIX.length) : '';
      const [account, team] = JSON.parse(this.sealer.openText(sealed, exposure)) as [string, string];
      return { account, team };
    } catch {
      throw unknownKey();
    }
  }
}
