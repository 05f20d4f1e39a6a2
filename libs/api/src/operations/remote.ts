import type { Json, JsonObject } from '#lib/json';
import { Field, flag, id, integer, json, name, object, oneOf, Optional, text, time, wait } from '../fields.js';
import { operation } from '../operation.js';
import { OfTeam } from '../shapes.js';
import { OfAgent } from './teams.js';

export const LEASE = 'Says that you hold it. Once it has lapsed, whatever you send with it is refused.';

export class TakeTurn extends OfAgent {
  @Optional(wait, 'Hold the answer for up to this many seconds, until there is a turn.') wait?: number;
}

export class WakeView {
  @Field(text(), '`mention`, `reply`, `answer`, `failed`, or a step of an ACK.') reason!: string;
  @Field(text()) from!: string;
  @Field(text()) text!: string;
  @Optional(id, 'The message to answer or acknowledge.') message?: number;
}

export class ToolView {
  @Field(text()) name!: string;
  @Field(text()) description!: string;
  @Field(object, 'A JSON Schema.') parameters!: JsonObject;
}

export class Lease {
  @Field(time, 'Send a heartbeat well before this.') expires_at!: string;
}

/** What a remote turn and a service call have in common. */
export class Work extends Lease {
  @Field(text()) team!: string;
  @Field(text()) agent!: string;
  @Field(id, 'The same each time that it is offered.') turn!: number;
  @Field(id, LEASE) lease!: number;
  @Field(text()) thread!: string;
  @Field(id) chain!: number;
  @Optional(object, "What the chain's first message carried.") metadata?: JsonObject;
}

export class RemoteTurn extends Work {
  @Field([WakeView]) wakes!: WakeView[];
  @Field(text(), 'The instructions that a model in this seat would get.') system!: string;
  @Field([ToolView]) tools!: ToolView[];
  @Field([object], 'This turn so far, as a model would see it, with the calls of any earlier holder.')
  messages!: object[];
}

export class TakenTurn {
  @Optional(RemoteTurn, 'Left out if there was none.') turn?: RemoteTurn;
}

export class HeldCall extends OfTeam {
  @Field(id) turn!: number;
  @Field(id, LEASE) lease!: number;
}

export class HeldTurn extends HeldCall {
  @Field(name) agent!: string;
}

export class TurnTools {
  @Field([ToolView]) tools!: ToolView[];
}

export class CallTool extends HeldTurn {
  @Field(name) tool!: string;
  @Optional(object) arguments?: JsonObject;
}

export class GetToolResult extends HeldTurn {
  @Field(id, 'The `step` of a call that was `pending`.') step!: number;
  @Optional(wait, 'Hold the answer for up to this many seconds, until there is a result.') wait?: number;
}

export const TOOL_STATUSES = ['ok', 'error', 'unknown', 'denied', 'skipped', 'pending'] as const;

export class ToolResult {
  @Field(integer()) step!: number;
  @Field(oneOf(TOOL_STATUSES), '`pending`: it waits at a gate or runs outside. Ask `turn.result`.')
  status!: (typeof TOOL_STATUSES)[number];
  @Field(text()) result!: string;
  @Field(flag, 'The turn is over.') ended!: boolean;
}

export class EndTurn extends HeldTurn {
  @Optional(text(), 'The closing text. Leave it out to be silent.') text?: string;
  @Optional(text({ min: 1, max: 1000 }), 'Fail the turn with this cause instead.') error?: string;
}

export class TurnEnding {
  @Field(flag) ended!: boolean;
  @Optional(text(), 'Why the text was not posted. If the turn has not ended, put that right and end it again.')
  problem?: string;
}

export class EndCall extends HeldCall {
  @Optional(json) result?: Json;
  @Optional(text({ min: 1 }), 'The call failed, and the model is told this.') error?: string;
}

const TURNS = '/v1/teams/{team}/agents/{agent}/turns';
const remote = { scope: 'team', role: 'agent' } as const;

export const remoteOperations = {
  'turn.take': operation({
    ...remote,
    summary: 'Take the turn that has waited longest for a remote member.',
    http: `POST ${TURNS}`,
    input: TakeTurn,
    output: TakenTurn,
  }),
  'turn.heartbeat': operation({
    ...remote,
    summary: 'Keep a turn.',
    http: `POST ${TURNS}/{turn}/heartbeat`,
    input: HeldTurn,
    output: Lease,
  }),
  'turn.tools': operation({
    ...remote,
    summary: 'List the tools of a turn that you hold.',
    http: `GET ${TURNS}/{turn}/tools`,
    input: HeldTurn,
    output: TurnTools,
  }),
  'turn.call': operation({
    ...remote,
    summary: 'Call a tool, under the same rules as any member.',
    http: `POST ${TURNS}/{turn}/calls`,
    input: CallTool,
    output: ToolResult,
  }),
  'turn.result': operation({
    ...remote,
    summary: 'Get the result of a call that was pending.',
    http: `GET ${TURNS}/{turn}/calls/{step}`,
    input: GetToolResult,
    output: ToolResult,
  }),
  'turn.end': operation({
    ...remote,
    summary: 'End a turn with its closing text.',
    http: `POST ${TURNS}/{turn}/end`,
    input: EndTurn,
    output: TurnEnding,
  }),
};
