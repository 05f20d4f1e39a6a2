export { MARK_REASONS, type Mark } from '../attention/events.js';
export { fitInMemory, LONGEST_NOTE_NAME, MEMORY_LIMIT, notesOf } from '../memory/notes.js';
export { BUILT_IN_BOTS, DEFAULT_BOT, FATHER, FRESH_TOOLS, isBuiltIn } from '../roster/built-in.js';
export { effectiveEdges } from '../roster/definition.js';
export { chatThread } from './chat.js';
export type * from './events.js';
export { identityOf } from './moves.js';
export { belongingsOf, requirePlaceFor } from './profiles.js';
