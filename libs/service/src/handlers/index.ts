import type { Operations } from '#lib/api';
import { accessHandlers } from './access.js';
import { approvalHandlers } from './approvals.js';
import { auditHandlers } from './audit.js';
import { providerHandlers } from './providers.js';
import { chatHandlers } from './chat.js';
import type { Handlers } from './context.js';
import { eventHandlers } from './events.js';
import { remoteHandlers } from './remote.js';
import { serviceToolHandlers } from './service-tools.js';
import { stateHandlers } from './state.js';
import { taskHandlers } from './tasks.js';
import { teamHandlers } from './teams.js';
import { usageHandlers } from './usage.js';

/** The compiler holds this to the list of operations: one that has no handler does not build. */
export const handlers: Handlers<Operations> = {
  ...teamHandlers,
  ...chatHandlers,
  ...stateHandlers,
  ...taskHandlers,
  ...approvalHandlers,
  ...eventHandlers,
  ...usageHandlers,
  ...accessHandlers,
  ...providerHandlers,
  ...auditHandlers,
  ...remoteHandlers,
  ...serviceToolHandlers,
};
