import { accessOperations } from './operations/access.js';
import { approvalOperations } from './operations/approvals.js';
import { auditOperations } from './operations/audit.js';
import { providerOperations } from './operations/providers.js';
import { chatOperations } from './operations/chat.js';
import { eventOperations } from './operations/events.js';
import { remoteOperations } from './operations/remote.js';
import { serviceToolOperations } from './operations/service-tools.js';
import { stateOperations } from './operations/state.js';
import { taskOperations } from './operations/tasks.js';
import { teamOperations } from './operations/teams.js';
import { usageOperations } from './operations/usage.js';

/** Everything that can be asked of Muster. Each transport, the OpenAPI document and the client come from this list. */
export const operations = {
  ...teamOperations,
  ...chatOperations,
  ...stateOperations,
  ...taskOperations,
  ...approvalOperations,
  ...eventOperations,
  ...usageOperations,
  ...accessOperations,
  ...providerOperations,
  ...auditOperations,
  ...remoteOperations,
  ...serviceToolOperations,
};

export type Operations = typeof operations;
export type OperationName = keyof Operations;
export type InputOf<Name extends OperationName> = InstanceType<Operations[Name]['input']>;
export type OutputOf<Name extends OperationName> = InstanceType<Operations[Name]['output']>;

export const OPERATION_NAMES = Object.keys(operations) as OperationName[];
