import type { Applied, InstalledPreset, InstallPreset, PresetContents } from '#lib/api';
import { firstPart } from '#lib/json';
import { isRefusal, Refusal } from '#lib/rules';
import { requestKey } from '../admission.js';
import type { AccountContext } from '../handlers/context.js';
import { withGrants, withScreensConfined } from './grants.js';
import { Marketplace } from './marketplace.js';
import { contentsOf } from './preset-file.js';

const LONGEST_NAME = 64;

export async function install(request: InstallPreset, context: AccountContext): Promise<InstalledPreset> {
  const market = new Marketplace(context.parts.store, context.principal.account);
  const listing = await market.find(request);
  const { version, digest } = market.lineOf(listing);
  if (request.accept !== digest) {
    throw new Refusal(
      'conflict',
      `accept is not the digest of version ${version}. Look at what it asks for with preset.get, and pass its digest.`,
    );
  }
  const { memory, ...published } = contentsOf(await market.file(listing));
  const confined = withScreensConfined(published.team);
  const { team, warnings: lacking } = withGrants(confined.team, request.grants ?? []);
  for (let attempt = 1; ; attempt++) {
    try {
      const { name, warnings } = await create(context, request.as ?? numbered(team.name, attempt), { team, memory });
      return { team: name, version, warnings: [...confined.warnings, ...lacking, ...warnings] };
    } catch (error) {
      if (request.as !== undefined || !isRefusal(error, 'conflict')) throw error;
    }
  }
}

function numbered(name: string, attempt: number): string {
  const suffix = attempt > 1 ? `-${attempt}` : '';
  return firstPart(name, LONGEST_NAME - suffix.length) + suffix;
}

/** The caller's key goes on to the team, so a retry after a crash finds the copy that it made and makes no second. */
function create(context: AccountContext, name: string, { team, memory }: PresetContents): Promise<Applied> {
  const { parts, principal, request, traceparent } = context;
  const routines = team.routines?.map((routine) => ({ ...routine, paused: true }));
  const file = { ...team, name, routines, memory, only_new: true };
  const key = request && requestKey(request.key, 'preset.install', { digest: request.digest });
  return parts.perform('team.apply', file, { principal, traceparent, request: key });
}
