const OWN = { memory: true, tools: true };
const WITH_PEER = { chat: false, shared: false, memory: false, tools: false };
const TEAM_WITH_PEER = { ...WITH_PEER, chat: true, shared: true };

/**
 * What an agent has at hand in each kind of conversation. `chat` is mentions and the chat tools, `shared` is state and
 * tasks, and `tools` is whatever else its profile gives it.
 */
const CONVERSATIONS = {
  team: { chat: true, shared: true, ...OWN },
  bot: { chat: false, shared: true, ...OWN },
  session: { chat: false, shared: true, ...OWN },
  room: { chat: false, shared: true, ...OWN },
  peer: WITH_PEER,
  peer_with_memory: { ...WITH_PEER, memory: true },
  peer_with_tools: { ...WITH_PEER, tools: true },
  peer_with_memory_with_tools: { ...WITH_PEER, ...OWN },
  peer_team: TEAM_WITH_PEER,
  peer_team_with_memory: { ...TEAM_WITH_PEER, memory: true },
  peer_team_with_tools: { ...TEAM_WITH_PEER, tools: true },
  peer_team_with_memory_with_tools: { ...TEAM_WITH_PEER, ...OWN },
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

export function has(conversation: Conversation, facility: 'chat' | 'shared' | 'memory' | 'tools'): boolean {
  return CONVERSATIONS[conversation][facility];
}

export function isWithPeer(conversation: Conversation): boolean {
  return conversation.startsWith('peer');
}
