import type { Json, JsonObject } from '#lib/json';
import type { Seq } from '#lib/rules';

export interface ToolContext {
  /** The same on every attempt at this call. Pass it on to whatever takes an idempotency key. */
  key: string;
  account: string;
  team: string;
  agent: string;
  thread: string;
  chain: Seq;
  /** What the chain's first message carried. No model can change it. */
  metadata: JsonObject | undefined;
  /** Fires when the turn is stopped or the time is up. */
  signal: AbortSignal;
}

/** A tool that acts outside the team. An agent has it when its `tools` list names it or its toolset. */
export interface OutsideTool {
  name: string;
  description: string;
  /** A JSON Schema for an object. Arguments that do not match it go back to the model. */
  parameters: JsonObject;
  toolset?: string;
  /** Safe to run again after a crash. Otherwise the model is told that the outcome is unknown. */
  repeatable?: boolean;
  /** Waits for a person's approval whatever the agent's `approve` list says. */
  gated?: boolean;
  /** In milliseconds. The default is 15 minutes. */
  timeout?: number;
  /** What is wrong with arguments that match `parameters`. It goes back to the model before any person is asked. */
  problem?(args: JsonObject): string | undefined;
  /** For a gated tool: why a call would fail as things stand. It too goes back to the model first. It must be quick. */
  obstacle?(args: JsonObject, account: string): Promise<string | undefined>;
  /** What it throws goes to the model as the call's error. */
  run(args: JsonObject, context: ToolContext): ToolResult | Promise<ToolResult>;
}

export type ToolResult = Json | WithFiles | undefined;

/** A result that comes with files, such as a screenshot. A model is shown the images among them. */
export class WithFiles {
  constructor(
    readonly output: Json,
    readonly files: { name: string; data: Uint8Array }[],
  ) {}
}

/** Thrown by a tool that cannot tell whether it took effect. */
export class OutcomeUnknown extends Error {
  override readonly name = 'OutcomeUnknown';
}
