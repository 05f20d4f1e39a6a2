import type { Applied, InstalledPreset, InstallPreset, PresetContents } from '#lib/api';
import { Refusal } from '#lib/rules';
import { fold } from '#lib/team';
import { requestKey } from '../admission.js';
import type { AccountContext } from '../handlers/context.js';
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
  const contents = contentsOf(await market.file(listing));
  for (let attempt = 1; ; attempt++) {
    try {
      const { name, warnings } = await create(context, request.as ?? numbered(contents.team.name, attempt), contents);
      return { team: name, version, warnings };
    } catch (error) {
      if (request.as !== undefined || !(error instanceof Refusal) || error.code !== 'conflict') throw error;
    }
  }
}

function numbered(name: string, attempt: number): string {
  const suffix = attempt > 1 ? `-${attempt}` : '';
  return name.slice(0, LONGEST_NAME - suffix.length).replace(/[\ud800-\udbff]$/, '') + suffix;
}

/** The caller's key goes on to the team, so a retry after a crash finds the copy that it made and makes no second. */
function create(context: AccountContext, name: string, { team, memory }: PresetContents): Promise<Applied> {
  const { parts, principal, request, traceparent } = context;
  const notes = (team.agents ?? []).map((agent) => ({
    agent: agent.name,
    notes: memory.filter((note) => fold(note.agent) === fold(agent.name)).map(({ name, text }) => ({ name, text })),
  }));
  const file = { ...team, name, only_new: true, memory: notes };
  const key = request && requestKey(request.key, 'preset.install', { digest: request.digest });
  return parts.perform('team.apply', file, { principal, traceparent, request: key });
}
