import { action, aside, quote, type Sentences } from './phrases.js';

export const helperSentences: Sentences = {
  'helper.spawned': ({ agent, parent, task }) => action(`starts ${agent} for one task: ${quote(task)}`, parent),
  'helper.ended': ({ agent }) => aside('is done with its one task', agent),
};
