import type { JsonObject } from '#lib/json';
import type { ResolveModel, Terms } from '#lib/models';
import type { TeamHost } from '#lib/projections';
import type { Call, Member, TeamInput, Turn } from '#lib/team';
import type { Toolbox, ToolScope } from '#lib/tools';
import type { Desk } from './desk.js';
import type { LiveTokens } from './live-tokens.js';

/** Finds the outside fact that a team tool's rule needs. What it throws goes to the model as the call's error. */
export type Lookup = (args: JsonObject, job: Job) => Promise<JsonObject>;

/** What the agents of one team work with. */
export interface Workplace {
  host: TeamHost;
  resolveModel: ResolveModel;
  toolbox: Toolbox;
  terms(account: string): Promise<Terms>;
  lookups: Record<string, Lookup>;
  /** Readies an outside tool's output or error for the log and the model. */
  refine: (text: string, job: Job) => Promise<string>;
  tokens: LiveTokens;
}

/** One call that the log says is started, and what it takes to make it. */
export class Job {
  private controller: AbortController | undefined;
  private cancelled = false;

  constructor(
    readonly place: Workplace,
    readonly desk: Desk,
    readonly turn: Turn,
    readonly call: Call,
  ) {}

  /** Made when first asked for: a signal costs more than a whole decision of the rules. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.cancelled) this.controller.abort();
    return this.controller.signal;
  }

  /** Whether the call may still go out: the turn waits for it, and this node's lease has not lapsed. */
  get isWanted(): boolean {
    const { facilities, stream } = this.place.host;
    return !this.cancelled && this.turn.call === this.call && facilities.ownership.holds(stream.shard);
  }

  get scope(): ToolScope {
    return scopeOf(this.place.host, this.turn.member);
  }

  get actor(): string {
    return `agent:${this.turn.member.name}`;
  }

  cancel(): void {
    this.cancelled = true;
    this.controller?.abort();
  }
}

/** Makes the call, and gives the input that reports it. Undefined if it is reported already, or not wanted. */
export type Perform = (job: Job) => Promise<TeamInput | undefined>;

export function scopeOf({ stream, state }: TeamHost, member: Member): ToolScope {
  return { account: stream.account, stream: stream.id, team: state, member };
}
