import type { AccountEvent } from '#lib/account';
import type { ReadModels } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import { APPROVAL_GATES, approvalGates } from './approval-gates.js';
import { COOLDOWNS, cooldowns } from './cooldowns.js';
import { creditsModels } from './credits.js';
import { botsModels } from './bots.js';
import { deliveriesModels } from './deliveries.js';
import { routinesModels } from './routines.js';
import { roomsModels } from './rooms.js';
import { peersModels } from './peers.js';
import { missionsModels } from './missions.js';
import { combine } from './group.js';
import { history } from './history.js';
import { isServiceCallEvent, SERVICE_CALLS, serviceCalls } from './service-calls.js';
import { SERVICE_TOOLS, serviceTools } from './service-tools.js';
import { STATE_VERSIONS, stateVersions } from './state-versions.js';
import { TASKS, tasks } from './tasks.js';
import { USAGE, usage } from './usage.js';

const GROUPS = [creditsModels, botsModels, routinesModels, roomsModels, deliveriesModels, peersModels, missionsModels];

export const teamReadModels: ReadModels<TeamEvent> = combine<TeamEvent>(5, [
  {
    tables: [STATE_VERSIONS, COOLDOWNS, APPROVAL_GATES, USAGE, SERVICE_CALLS, TASKS],
    projections: [stateVersions, cooldowns, approvalGates, usage, serviceCalls, tasks, history],
    // The approvals inbox and the calls for a service span teams, so they cannot ask each host to catch up first.
    isUrgent: (event) =>
      event.type === 'approval.requested' || event.type === 'approval.decided' || isServiceCallEvent(event),
  },
  ...GROUPS.map((group) => group.team),
]);

export const accountReadModels: ReadModels<AccountEvent> = combine<AccountEvent>(2, [
  {
    tables: [SERVICE_TOOLS],
    projections: [serviceTools],
    isUrgent: () => true,
  },
  ...GROUPS.map((group) => group.account),
]);
