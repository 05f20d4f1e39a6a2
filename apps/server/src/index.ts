export type { Model, ModelAnswer, ModelRequest } from '#lib/models';
export { ModelError } from '#lib/models';
export { Refusal } from '#lib/rules';
export { Muster, MusterModule, type Credentials, type MusterOptions } from '#lib/service';
export { OutcomeUnknown, WithFiles, type OutsideTool, type ToolContext } from '#lib/tools';
export type { ServerSettings } from './config.js';
export { startServer, type Server } from './server.js';
