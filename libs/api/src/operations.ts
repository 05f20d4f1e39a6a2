import { accessOperations } from './operations/access.js';
import { approvalOperations } from './operations/approvals.js';
import { auditOperations } from './operations/audit.js';
import { providerOperations } from './operations/providers.js';
import { chatOperations } from './operations/chat.js';
import { equipmentOperations } from './operations/equipment.js';
import { eventOperations } from './operations/events.js';
import { remoteOperations } from './operations/remote.js';
import { serviceToolOperations } from './operations/service-tools.js';
import { stateOperations } from './operations/state.js';
import { taskOperations } from './operations/tasks.js';
import { teamOperations } from './operations/teams.js';
import { usageOperations } from './operations/usage.js';
import { workspaceOperations } from './operations/workspace.js';
import { connectorOperations } from './operations/connectors.js';
import { creditOperations } from './operations/credits.js';
import { botOperations } from './operations/bots.js';
import { presetOperations } from './operations/presets.js';
import { routineOperations } from './operations/routines.js';
import { roomOperations } from './operations/rooms.js';
import { deliveryOperations } from './operations/deliveries.js';
import { peerOperations } from './operations/peers.js';
import { webhookOperations } from './operations/webhooks.js';
import { missionOperations } from './operations/missions.js';
import { screenOperations } from './operations/screens.js';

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
  ...workspaceOperations,
  ...connectorOperations,
  ...creditOperations,
  ...botOperations,
  ...presetOperations,
  ...routineOperations,
  ...roomOperations,
  ...deliveryOperations,
  ...peerOperations,
  ...webhookOperations,
  ...missionOperations,
  ...screenOperations,
  ...equipmentOperations,
};

export type Operations = typeof operations;
export type OperationName = keyof Operations;
export type InputOf<Name extends OperationName> = InstanceType<Operations[Name]['input']>;
export type OutputOf<Name extends OperationName> = InstanceType<Operations[Name]['output']>;

export const OPERATION_NAMES = Object.keys(operations) as OperationName[];
