import type { readPrices } from '#lib/models';
import type { TeamHost } from '#lib/projections';
import { Feature } from '../feature.js';

export class Credits extends Feature {
  terms(_account: string): Promise<{ prices: ReturnType<typeof readPrices>; prepaid: boolean }> {
    return Promise.resolve({ prices: {}, prepaid: false });
  }

  async settle(_host: TeamHost): Promise<void> {}
}
