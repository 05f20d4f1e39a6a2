import { accountRules } from '#lib/account';
import { accountReadModels, teamReadModels } from '#lib/projections';
import { Refusal, type Rules, type StreamState } from '#lib/rules';
import { LOG_INDEX } from '#lib/runtime';
import { teamRules } from '#lib/team';

export type AnyRules = Rules<StreamState, unknown, unknown>;

/** Every kind of stream. Replay, rebuild, erase and backup learn of a new one from this list alone. */
const KINDS = [
  { rules: teamRules, readModels: teamReadModels },
  { rules: accountRules, readModels: accountReadModels },
];

/** The tables that hold only what follows from the logs. Each has a `stream` column. */
export const CACHE_TABLES = [
  'snapshots',
  LOG_INDEX.name,
  ...KINDS.flatMap(({ readModels }) => readModels.tables.map(({ name }) => name)),
];

export function rulesFor(kind: string): AnyRules {
  const found = KINDS.find(({ rules }) => rules.kind === kind);
  if (!found) throw new Refusal('damaged', `The audit knows no streams of the kind ${kind}. Upgrade Muster.`);
  return found.rules as unknown as AnyRules;
}
