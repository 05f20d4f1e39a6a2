export { FIRST_ACCOUNT, type Principal } from './access/roles.js';
export { newToken } from './access/tokens.js';
export type { Credentials } from './admission.js';
export { teamStream } from './handlers/context.js';
export { eventView } from './handlers/events.js';
export { Muster, type Frame } from './muster.js';
export { MusterModule } from './muster.module.js';
export type { MusterOptions } from './options.js';
