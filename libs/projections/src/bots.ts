import { CONTACTS, contacts } from './contacts.js';
import type { ModelGroup } from './group.js';
import { MARKS, marks } from './marks.js';

/** Addresses are resolved, and the inbox is read, on any node. Last messages may trail by a second there. */
const URGENT = new Set([
  ...['member.added', 'member.changed', 'member.removed', 'team.created', 'move.started', 'move.ended'],
  ...['attention.requested', 'attention.cleared', 'attention.dismissed', 'thread.read'],
]);

export const botsModels: ModelGroup = {
  team: { tables: [CONTACTS, MARKS], projections: [contacts, marks], isUrgent: ({ type }) => URGENT.has(type) },
};
