import type { Operations } from '#lib/api';
import { accessHandlers } from './access.js';
import { approvalHandlers } from './approvals.js';
import { auditHandlers } from './audit.js';
import { providerHandlers } from './providers.js';
import { chatHandlers } from './chat.js';
import type { Handlers } from './context.js';
import { equipmentHandlers } from './equipment.js';
import { eventHandlers } from './events.js';
import { remoteHandlers } from './remote.js';
import { serviceToolHandlers } from './service-tools.js';
import { stateHandlers } from './state.js';
import { taskHandlers } from './tasks.js';
import { teamHandlers } from './teams.js';
import { usageHandlers } from './usage.js';
import { workspaceHandlers } from './workspace.js';
import { connectorHandlers } from './connectors.js';
import { creditHandlers } from './credits.js';
import { botHandlers } from './bots.js';
import { presetHandlers } from './presets.js';
import { routineHandlers } from './routines.js';
import { roomHandlers } from './rooms.js';
import { deliveryHandlers } from './deliveries.js';
import { peerHandlers } from './peers.js';
import { webhookHandlers } from './webhooks.js';
import { missionHandlers } from './missions.js';
import { screenHandlers } from './screens.js';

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
  ...workspaceHandlers,
  ...connectorHandlers,
  ...creditHandlers,
  ...botHandlers,
  ...presetHandlers,
  ...routineHandlers,
  ...roomHandlers,
  ...deliveryHandlers,
  ...peerHandlers,
  ...webhookHandlers,
  ...missionHandlers,
  ...screenHandlers,
  ...equipmentHandlers,
};
