import type { LanguageModelV3Message } from '@ai-sdk/provider';
import type { JsonObject } from '#lib/json';
import type { Seq } from '#lib/rules';
import type { Attachment, CallFailure, Member, Team, Usage, WakeReason } from '#lib/team';

export type Message = LanguageModelV3Message;
export type UserPart = Extract<Message, { role: 'user' }>['content'][number];
export type FilePart = Extract<UserPart, { type: 'file' }>;

/** Not every provider takes an image as a tool's result, so it comes in a message that begins like this. */
export const TOOL_FILES = '[muster] Your tool calls returned these files.';

const REFERENCE = 'parts:';

/** A transcript names a file by its digests, so it stays small and its own digest still covers the bytes. */
export function filePart({ name, media_type, parts }: Attachment): FilePart {
  return { type: 'file', filename: name, mediaType: media_type, data: REFERENCE + parts.join() };
}

export function partsOf({ data }: FilePart): string[] {
  return (data as string).slice(REFERENCE.length).split(',');
}

/** Cautious for English, about right for code and for scripts that take three bytes a character. */
export const BYTES_PER_TOKEN = 3;

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonObject;
}

/** One thing that woke the agent. `message` is the message to answer or acknowledge. */
export interface Prompting {
  reason: 'mention' | 'reply' | WakeReason;
  from: string;
  text: string;
  message: Seq | undefined;
}

/** Where the agent stands. A real model learns this from the messages; a scripted one is told. */
export interface Situation {
  /** The team's stream, among which a provider's calls are shared fairly. */
  stream: string;
  agent: string;
  thread: string;
  purpose: 'turn' | 'summary';
  /** How many answers this turn has had. */
  step: number;
  wakes: Prompting[];
}

export interface ModelRequest {
  system: string;
  tools: readonly ToolDefinition[];
  /** The transcript itself, not a copy: it grows once the call has ended. */
  messages: readonly Message[];
  situation: Situation;
  signal: AbortSignal;
  onText(fragment: string): void;
  /** The bytes, in base64, of a part of a file that the messages refer to. */
  readPart?: (digest: string) => Promise<string | undefined>;
  /** Called before a wait for one of the provider's slots. What it gives is awaited once there is one. */
  queued?(): (() => Promise<void> | undefined) | undefined;
}

/** `provider` is what the provider wants back with the part. `arguments` is JSON, as far as the model got it right. */
export type ModelPart = { provider?: JsonObject } & (
  { type: 'text' | 'reasoning'; text: string } | { type: 'tool'; id: string; name: string; arguments: string }
);

export interface ModelAnswer {
  parts: ModelPart[];
  usage: Usage;
  /** The part of the input that went into the provider's cache. */
  written?: number;
  /** The length limit ended it. */
  cutOff?: boolean;
  /** In millionths of a dollar, if the model has a price. */
  cost?: number;
}

/** The longest report of a provider's own web search, in tokens. */
export const SEARCH_OUTPUT = 4000;

export interface Searched extends Pick<ModelAnswer, 'usage' | 'written'> {
  report: string;
}

export interface Model {
  /** `provider/name`, or `scripted`. */
  id: string;
  scripted?: boolean;
  /** In tokens. */
  contextWindow: number;
  maxOutput: number;
  /** Makes one attempt, and throws a `ModelError` if it fails. The rules decide about retries. */
  answer(request: ModelRequest): Promise<ModelAnswer>;
  /** The provider's own web search, if it has one. */
  search?: (query: string, stream: string, signal: AbortSignal) => Promise<Searched>;
}

export class ModelError extends Error {
  override readonly name = 'ModelError';

  constructor(
    readonly kind: Exclude<CallFailure, 'under_reserved'>,
    message: string,
    /** `retryAfter` is in milliseconds. `spent` says that the provider may charge for the attempt. */
    readonly facts: { retryAfter?: number; spent?: boolean } = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface ModelChoice {
  account: string;
  /** The agent's or the team's `model`. Undefined means the account's default. */
  name: string | undefined;
  script: JsonObject[] | undefined;
  /** Who is asking, for an agent that has credentials of its own. */
  scope?: { stream: string; team: Team; member: Member };
}

/** Finds a model by name, or throws a fatal `ModelError` that says what to set. */
export type ResolveModel = (choice: ModelChoice) => Promise<Model>;
