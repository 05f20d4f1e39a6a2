/** What an agent has at hand in each kind of conversation. `chat` is mentions and the chat tools; `shared` is state and tasks. */
const CONVERSATIONS = {
  team: { chat: true, shared: true, memory: true },
  bot: { chat: false, shared: true, memory: true },
  session: { chat: false, shared: true, memory: true },
  room: { chat: false, shared: true, memory: true },
  peer: { chat: false, shared: false, memory: false },
  peer_with_memory: { chat: false, shared: false, memory: true },
  peer_team: { chat: true, shared: true, memory: false },
  peer_team_with_memory: { chat: true, shared: true, memory: true },
};

export type Conversation = keyof typeof CONVERSATIONS;

/** No thread of the team chat begins with this. */
const APART = '@';

/** The thread of a conversation apart from the team chat, such as `@bot/editor`. */
export function threadFor(conversation: Exclude<Conversation, 'team'>, ...parts: (string | number)[]): string {
  return `${APART}${conversation}/${parts.join('/')}`;
}

export function isTeamChat(thread: string): boolean {
  return !thread.startsWith(APART);
}

export function conversationOf(thread: string): Conversation {
  return isTeamChat(thread) ? 'team' : (thread.slice(1, thread.indexOf('/')) as Conversation);
}

export function has(conversation: Conversation, facility: 'chat' | 'shared' | 'memory'): boolean {
  return CONVERSATIONS[conversation][facility];
}
