import type { AccountEvent } from '#lib/account';
import type { ReadModels } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';

type Share<Event> = Partial<Omit<ReadModels<Event>, 'version'>>;

/** What one capability adds to the read models of each kind of stream. */
export interface ModelGroup {
  team?: Share<TeamEvent>;
  account?: Share<AccountEvent>;
}

export function combine<Event>(version: number, shares: (Share<Event> | undefined)[]): ReadModels<Event> {
  const urgencies = shares.flatMap((share) => share?.isUrgent ?? []);
  return {
    version,
    tables: shares.flatMap((share) => share?.tables ?? []),
    projections: shares.flatMap((share) => share?.projections ?? []),
    isUrgent: (event) => urgencies.some((isUrgent) => isUrgent(event)),
  };
}
