import { action, aside, because, MUSTER, type Sentences } from './phrases.js';

export const peerSentences: Sentences = {
  'exposure.created'({ agent, peer, memory, tools }) {
    const extras = [memory && 'memory', tools && 'tools'].filter(Boolean).join(' and ');
    return action(`exposed ${agent ?? 'the team'} to the peer ${peer}${extras && `, with ${extras}`}`);
  },
  'exposure_end.requested': () => aside('asked to end an exposure'),
  'exposure.ended': ({ peer, reason }) => action(`ended the exposure to the peer ${peer}${because(reason)}`, MUSTER),
  'peer_task.received': ({ depth }) => aside(`sent a task at depth ${depth}`),
  'peer_task.began': ({ peer, task }) => aside(`began the task ${task} for the peer ${peer}`, MUSTER),
  'peer_task.ended': ({ peer }) => aside(`finished with the task of the peer ${peer}`, MUSTER),
};
