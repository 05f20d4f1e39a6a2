import type { Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import { listContact, unlistContact } from './contacts.js';
import type { ModelGroup } from './group.js';

const rooms: Projection<TeamEvent> = ({ type, data, seq }, rows) => {
  if (type === 'room.deleted') unlistContact(rows, data.thread);
  if (type !== 'room.saved') return;
  const { name, description, thread, created } = data;
  listContact(rows, 'room', { name, description, thread }, created && seq);
};

export const roomsModels: ModelGroup = {
  team: { projections: [rooms], isUrgent: ({ type }) => type === 'room.saved' || type === 'room.deleted' },
};
