import type { Phrase } from '../language/language.js';
import type { Mention } from './lines.js';

export const OUTCOMES: Record<Mention['outcome'], Phrase> = {
  woken: 'woken',
  reply: 'answered',
  deferred: 'deferred',
  unknown: 'not a member',
  self: 'named itself',
  no_edge: 'no edge',
  over_limit: 'too many mentions',
  too_deep: 'too deep',
  queue_full: 'queue full',
};
