import { hash } from 'node:crypto';
import { parseDuration, type MissionLimitsFile, type MissionStarted, type StartMission } from '#lib/api';
import { ModelError } from '#lib/models';
import { readPlaybook } from '#lib/projections';
import { Refusal } from '#lib/rules';
import { DEFAULT_MISSION_LIMITS, type MissionLimits, type TeamInputs } from '#lib/team';
import { actorOf, isOperator } from '../access/roles.js';
import { teamStream, type AccountContext } from '../handlers/context.js';
import type { Parts } from '../parts.js';
import { freshKey, submitTo } from '../submission.js';
import { accountStream } from '../toolbox.js';
import { UNCONFINED } from './site.js';
import { inspectRepo, requireGit } from './source.js';

/** The goal's first words, and a few characters that tell it from another mission with the same goal. */
function nameFor(goal: string, key: string): string {
  const words = (goal.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['mission']).slice(0, 4).join('-');
  return `${[...words].slice(0, 28).join('').replace(/-$/, '')}-${hash('sha256', key).slice(0, 5)}`;
}

function limitsOf({ turns, cost, daily_tokens, ...durations }: MissionLimitsFile = {}): MissionLimits {
  const limits = { ...DEFAULT_MISSION_LIMITS, ...(turns && { turns }), ...(daily_tokens && { daily_tokens }) };
  for (const key of ['time', 'stall_check', 'shutdown', 'command'] as const) {
    const given = durations[key];
    if (given !== undefined) limits[key] = parseDuration(given);
    if (limits[key] < 100) throw new Refusal('invalid', `limits.${key} must be at least 100ms.`);
  }
  return cost === undefined ? limits : { ...limits, cost: Math.round(cost * 1e6) };
}

async function requireCodeWork({ features: { workbench } }: Parts): Promise<void> {
  const { sandbox } = workbench;
  const problem = sandbox.confines
    ? ((await requireGit().catch((error: Error) => error.message)) ?? (await sandbox.problem()))
    : UNCONFINED;
  if (problem) throw new Refusal('conflict', problem);
}

/** All that can be found wrong without a model is found here, before there is a team. */
export async function startMission(request: StartMission, context: AccountContext): Promise<MissionStarted> {
  const { goal, yes, kind, mode } = request;
  const { parts, principal, traceparent } = context;
  const { account } = principal;
  const { root, problem = '' } = parts.features.workbench.workspaces;
  if (!goal.trim()) throw new Refusal('invalid', 'The goal is empty. Say what the mission should achieve.');
  if (request.repo !== undefined && !isOperator(principal))
    throw new Refusal('forbidden', "repo names a folder on the server, so it needs the operator's token.");
  if (!root) throw new Refusal('conflict', problem);
  const limits = limitsOf(request.limits);
  if (request.repo !== undefined || kind === 'code') await requireCodeWork(parts);
  const { repo, notes = [] } = request.repo === undefined ? {} : await inspectRepo(request.repo, root);
  for (const name of ['strong', 'standard'])
    await parts.resolveModel({ account, name, script: undefined }).catch((error: unknown) => {
      throw error instanceof ModelError ? new Refusal('conflict', error.message) : error;
    });

  const key = context.request ?? freshKey();
  const name = request.name ?? nameFor(goal, key.key);
  const { lessons: playbook } = await readPlaybook(parts.store, accountStream(account).id);
  const charter = { goal, repo, yes, kind, mode, limits, playbook };
  const data: TeamInputs['mission_start.requested'] = {
    ...charter,
    name,
    notes,
    caps: parts.options.caps,
    traceparent,
  };
  const input = { type: 'mission_start.requested', data, actor: actorOf(principal), request: key };
  await submitTo(parts.cluster, teamStream(account, name), input);
  return { team: name, notes };
}
