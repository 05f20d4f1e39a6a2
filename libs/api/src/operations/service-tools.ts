import type { JsonObject } from '#lib/json';
import { duration, Field, flag, id, name, object, Optional, text, wait } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest } from '../shapes.js';
import { EndCall, HeldCall, Lease, ToolView, Work } from './remote.js';

export class OfTool {
  @Field(name) name!: string;
}

export class OfferTool extends OfTool {
  @Field(text({ min: 1, max: 4000 }), 'What the model is told about it.') description!: string;
  @Field(object, 'A JSON Schema for an object.') parameters!: JsonObject;
  @Optional(flag, 'Safe to run again when its outcome is unknown.') repeatable?: boolean;
  @Optional(duration, 'How long a call may wait and run. Default 15m.') timeout?: string | number;
}

export class TrustTool extends OfTool {
  @Field(flag, 'Whether its calls run without an approval.') trusted!: boolean;
  @Optional(name, "For an MCP tool: its team. `name` may then be the server's, for all of its tools.") team?: string;
}

export class ServiceToolView extends ToolView {
  @Field(flag) repeatable!: boolean;
  @Field(flag, 'A person has allowed it for good.') trusted!: boolean;
  @Optional(text(), 'For an MCP tool: its team.') team?: string;
  @Optional(text(), 'For an MCP tool: its server.') server?: string;
}

export class ServiceToolPage extends Page {
  @Field([ServiceToolView]) items!: ServiceToolView[];
}

export class TakeCall {
  @Field([name], 'The tools that you serve.') tools!: string[];
  @Optional(wait, 'Hold the answer for up to this many seconds, until there is a call.') wait?: number;
}

export class ClaimCall extends OfTeam {
  @Field(id) turn!: number;
  @Field(id, 'The `seq` of its `call.started` event.') call!: number;
}

export class ServiceCall extends Work {
  @Field(text(), 'The same on every attempt at this call. Use it as an idempotency key.') key!: string;
  @Field(text()) tool!: string;
  @Field(object) arguments!: JsonObject;
}

export class TakenCall {
  @Optional(ServiceCall, 'Left out if there was none.') call?: ServiceCall;
}

const CALLS = '/v1/teams/{team}/turns/{turn}/call';
const account = { scope: 'account', role: 'service', output: Done } as const;
const team = { scope: 'team', role: 'service' } as const;

export const serviceToolOperations = {
  'tool.offer': operation({
    ...account,
    summary: "Offer a tool to the account's agents, or change it.",
    http: 'PUT /v1/tools/{name}',
    input: OfferTool,
  }),
  'tool.withdraw': operation({
    ...account,
    summary: 'Stop offering a tool.',
    http: 'DELETE /v1/tools/{name}',
    input: OfTool,
  }),
  'tool.trust': operation({
    ...account,
    summary: 'Allow the tool of a service or an MCP server for good, or take that back.',
    http: 'PUT /v1/tools/{name}/trust',
    role: 'member',
    input: TrustTool,
  }),
  'tool.list': operation({
    ...account,
    summary: 'List the tools that services and MCP servers offer.',
    http: 'GET /v1/tools',
    role: 'viewer',
    input: PageRequest,
    output: ServiceToolPage,
  }),
  'call.take': operation({
    ...account,
    summary: 'Take a waiting call to one of your tools, from any team.',
    http: 'POST /v1/calls',
    input: TakeCall,
    output: TakenCall,
  }),
  'call.claim': operation({
    ...team,
    summary: 'Take one particular call, such as one that the event feed told you of.',
    http: `POST ${CALLS}/claim`,
    input: ClaimCall,
    output: ServiceCall,
  }),
  'call.heartbeat': operation({
    ...team,
    summary: 'Keep a call.',
    http: `POST ${CALLS}/heartbeat`,
    input: HeldCall,
    output: Lease,
  }),
  'call.end': operation({
    ...team,
    summary: "Give a call's result.",
    http: `POST ${CALLS}/end`,
    input: EndCall,
    output: Done,
  }),
};
