import { action, aside, because, count, inThread, quote, trouble, type Sentences } from './phrases.js';

export const botSentences: Sentences = {
  'agent_create.requested': ({ profile }) => aside(`asked to add ${profile.name}`),
  'agent_change.requested': ({ agent }) => aside(`edited the profile of ${agent}`),
  'agent_delete.requested': ({ agent }) => aside(`asked to delete ${agent}`),
  'agent_move.requested': ({ agent, to, chats }) =>
    aside(`asked to move ${agent} to ${to}, with ${count(chats.length, 'conversation')}`),
  'team_configure.requested': () => aside("edited the team's settings"),
  'note_write.requested': ({ agent, name }) => action(`edited the note ${quote(name)} of ${agent}`),
  'edges_change.requested': () => aside('asked to change the edges'),
  'bot_message.received': ({ agent, session }) =>
    aside(`wrote to ${agent}${session ? ` in the session ${session}` : ''}`),
  'thread.read': ({ thread }) => aside(`read the messages${inThread(thread)}`),
  'compaction.queued': ({ agent }) => action(`asked for the working context of ${agent} to be summarised`),
  'compaction.ended': () => aside('closed the request for a summary'),
  'session.named': ({ agent, session }) => aside(`began the session ${session} with ${agent}`),
  'move.started': ({ agent, to }) => action(`began to move ${agent} to ${to}`),
  'move.ended': ({ agent, to, refused }) =>
    refused === undefined
      ? action(`moved ${agent} to ${to}`)
      : trouble(`could not move ${agent} to ${to}${because(refused)}`),
  'move.arrived': ({ agent, from }) => action(`arrived from ${from}`, agent),
  'session.carried': ({ agent, session }) => aside(`brought the session ${session} along`, agent),
  'message.carried': ({ author, text }) => aside(`took over an earlier message by ${author}: ${quote(text)}`),
  'context.carried': ({ agent }) => aside('brought its working context along', agent),
};
