import type { botOperations } from '#lib/api';
import { contactHandlers } from '../bots/contacts.js';
import { conversationHandlers } from '../bots/conversations.js';
import { moveHandlers } from '../bots/moves.js';
import { profileHandlers } from '../bots/profiles.js';
import type { Handlers } from './context.js';

export const botHandlers: Handlers<typeof botOperations> = {
  ...profileHandlers,
  ...conversationHandlers,
  ...contactHandlers,
  ...moveHandlers,
};
