import type { ReadModels } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import { APPROVAL_GATES, approvalGates } from './approval-gates.js';
import { COOLDOWNS, cooldowns } from './cooldowns.js';
import { history } from './history.js';
import { STATE_VERSIONS, stateVersions } from './state-versions.js';
import { USAGE, usage } from './usage.js';

export const teamReadModels: ReadModels<TeamEvent> = {
  version: 1,
  tables: [STATE_VERSIONS, COOLDOWNS, APPROVAL_GATES, USAGE],
  projections: [stateVersions, cooldowns, approvalGates, usage, history],
  // The approvals inbox spans teams, so it cannot ask each of their hosts to catch up first.
  isUrgent: ({ type }) => type === 'approval.requested' || type === 'approval.decided',
};
