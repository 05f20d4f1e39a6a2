export { httpTool } from './http-tool.js';
export type { McpConnection, McpDefinition, McpEndpoint } from './mcp/connection.js';
export { describeFault } from './mcp/faults.js';
export { offersFrom, type Offers } from './mcp/offers.js';
export { McpPool } from './mcp/pool.js';
export * from './redaction.js';
export * from './signing.js';
