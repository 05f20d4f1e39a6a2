import type { JsonObject } from '#lib/json';
import type { Conversation } from '../conversations.js';
import { object, teamTool, text, type TeamTool } from '../tools/tool.js';
import type { BotAddress } from './addresses.js';
import { MESSAGE_AGENT, send } from './deliveries.js';

/** Not in a room, where bots speak in turn, nor for a peer, which must not reach other bots' chats. */
const MAY_SEND: Conversation[] = ['team', 'bot', 'session'];

export const messageAgent = teamTool<{ to: string; text: string }>({
  name: MESSAGE_AGENT,
  toolset: 'messaging',
  description: 'Message a bot outside this conversation. Its reply wakes you later.',
  parameters: object(['to', 'text'], { to: text('name, team/name or peer:name', 200), text: text() }),
  looksUp: true,
  offered: (_, { profile }, conversation) =>
    profile.bot_protocol !== false && !profile.helper && MAY_SEND.includes(conversation),
  run(d, turn, { text }, found) {
    const { delivery, isNew } = send(d, turn, found as JsonObject & BotAddress, text);
    const { id: delivery_id, route } = delivery;
    const wait = Math.max(0, Math.ceil((route.until - d.now) / 1000));
    const note = !isNew
      ? 'You have already sent this, and its reply is still to come.'
      : route.deferred.has(delivery)
        ? `It goes out in ${wait} s, when the cooldown ends. Do not send it again.`
        : 'This is a receipt, not the reply.';
    return { result: JSON.stringify({ status: 'queued', delivery_id, to: route.to, note }) };
  },
});

export const DELIVERY_TOOLS: TeamTool[] = [messageAgent];
