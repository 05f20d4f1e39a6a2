import type { InputOf, OperationName, Operations, OutputOf } from '#lib/api';
import { streamFor, type StreamRef } from '#lib/log';
import type { TeamHost } from '#lib/projections';
import { isRefusal, Refusal, type RequestKey } from '#lib/rules';
import { fold, teamRules, type Team, type TeamEvent, type TeamInput, type TeamInputs } from '#lib/team';
import { actorOf, type Principal } from '../access/roles.js';
import type { Parts } from '../parts.js';

/** Who is asking, and what came with the request. */
export interface Caller {
  principal: Principal;
  request?: RequestKey;
  traceparent?: string;
}

export interface RequestContext extends Caller {
  parts: Parts;
  /** Fires when the caller has gone, or the server is shutting down. */
  signal: AbortSignal;
}

export interface AccountContext extends RequestContext {
  /** Runs a team's operation for the same caller, on whichever node holds the team. */
  toTeam<Name extends OperationName>(name: Name, input: InputOf<Name> & { team: string }): Promise<OutputOf<Name>>;
}

/** What a handler has on the node that hosts the team. */
export class TeamContext {
  constructor(
    readonly caller: RequestContext,
    readonly host: TeamHost,
    private readonly name: string,
  ) {}

  get parts(): Parts {
    return this.caller.parts;
  }

  /** Looks at the team, which must exist. */
  read<T>(look: (team: Team) => T): Promise<T> {
    return this.host.read((team) => {
      if (team.born === 0) throw noSuchTeam(this.name);
      return look(team);
    });
  }

  /** Refuses unless the team exists. */
  require(): Promise<void> {
    return this.read(() => undefined);
  }

  /** The events that the input gave: now, or when its idempotency key was first used. Answer from these alone. */
  async change<Type extends keyof TeamInputs>(
    type: Type,
    data: TeamInputs[Type],
    actor?: string,
    prepare?: () => Promise<void>,
  ): Promise<TeamEvent[]> {
    const { principal, request } = this.caller;
    try {
      return await this.host.submit({ type, data, actor: actor ?? actorOf(principal), request } as TeamInput, prepare);
    } catch (error) {
      throw isRefusal(error, 'not_found') && this.host.state.born === 0 ? noSuchTeam(this.name) : error;
    }
  }

  /** Waits up to `seconds` for `hasNews`, which is asked after each commit. */
  async until(seconds: number, hasNews: () => boolean): Promise<void> {
    await this.host.until(hasNews, seconds * 1000, this.caller.signal);
  }
}

export type Handler<Name extends OperationName> = (
  input: InputOf<Name>,
  context: Operations[Name]['scope'] extends 'team' ? TeamContext : AccountContext,
) => Promise<OutputOf<Name>>;

export type Handlers<Group> = { [Name in keyof Group & OperationName]: Handler<Name> };

export const DONE = { ok: true } as const;

export function teamStream(account: string, name: string): StreamRef {
  return streamFor(teamRules.kind, account, fold(name));
}

export function noSuchTeam(name: string): Refusal {
  return new Refusal('not_found', `No team ${JSON.stringify(name)}. List the teams with: muster team list.`);
}
