import type { botOperations } from '#lib/api';
import { Refusal } from '#lib/rules';
import { chatThread, conversationOf, eventOf, fold, MAIN_THREAD, requireMember } from '#lib/team';
import { hasUnread } from '#lib/projections';
import { DONE, type Handlers } from '../handlers/context.js';
import { postWithFiles } from '../workbench/attachments.js';
import { chatHandlers } from '../handlers/chat.js';

export const conversationHandlers: Handlers<Pick<typeof botOperations, 'bot.send' | 'bot.messages' | 'thread.read'>> = {
  async 'bot.send'({ agent, session, text, metadata, output_schema, attachments }, team) {
    const message = { agent, session, text, metadata, output_schema, traceparent: team.caller.traceparent };
    const events = await postWithFiles(team, 'bot_message.received', message, attachments);
    const next = eventOf(events, 'session.named')?.data.session;
    return {
      thread: chatThread({ key: fold(agent) }, next ?? session),
      id: eventOf(events, 'mention.recorded')?.data.message,
      chain: eventOf(events, 'chain.started')?.seq,
      session: next,
    };
  },

  async 'bot.messages'({ agent, session, ...request }, team) {
    const thread = await team.read((state) => chatThread(requireMember(state, agent), session));
    return chatHandlers['message.list']({ ...request, thread }, team);
  },

  async 'thread.read'({ thread }, team) {
    await team.require();
    if (thread !== MAIN_THREAD && !['bot', 'session', 'room'].includes(conversationOf(thread)))
      throw new Refusal('invalid', 'Only the main thread, Bot Chats, sessions and rooms have unread counts.');
    // A client may say this whenever it shows a conversation, and the log grows only if there was something to read.
    await team.host.projected();
    if (await hasUnread(team.parts.store, team.host.stream.id, thread)) await team.change('thread.read', { thread });
    return DONE;
  },
};
