import type { JsonObject } from '#lib/json';
import { known, RUNTIME } from '#lib/rules';
import type { Verdict } from '../approvals/events.js';
import type { AnswerPart, CallFailure, OutsideTraits, ToolCall } from '../calls/events.js';
import { teamRules } from '../decide.js';
import type { TeamInput, TeamInputs } from '../events.js';
import type { Profile, Settings } from '../roster/events.js';
import { DEFAULT_DAILY_TOKENS, DEFAULT_LIMITS, type Limits } from '../roster/limits.js';
import { memberOf } from '../roster/members.js';
import type { Happening, Story } from './story.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

export interface TeamFile extends Partial<Omit<Settings, 'limits'>> {
  agents?: (string | Profile)[];
  /** Each as `from>to`. */
  edges?: string[];
  limits?: Partial<Limits>;
}

export function request<Type extends keyof TeamInputs>(type: Type, data: TeamInputs[Type]): Happening {
  return (story) => story.decide({ type, data, actor: 'user:pat' } as TeamInput);
}

/** Applies a team file. Unless it says otherwise, ann, bob and cy are all connected. */
export function crew({ agents = ['ann', 'bob', 'cy'], edges, limits, ...rest }: TeamFile = {}): Happening {
  return request('team.applied', {
    settings: { name: 'crew', daily_tokens: DEFAULT_DAILY_TOKENS, limits: { ...DEFAULT_LIMITS, ...limits }, ...rest },
    agents: agents.map((one) => (typeof one === 'string' ? { name: one } : one)),
    edges: edges?.map((edge) => edge.split('>')).map(([from = '', to = '']) => ({ from, to })) ?? null,
  });
}

export const person = {
  says: (text: string, more: Partial<TeamInputs['message.received']> = {}) =>
    request('message.received', { text, thread: 'main', ...more }),
  /** Decides the latest gate. */
  decides:
    (decision: Verdict['decision'], more: Partial<Verdict> = {}): Happening =>
    (story) => {
      const approval = known(
        story.log.findLast(({ type }) => type === 'approval.requested'),
        'approval',
      ).seq;
      request('approval.answered', { approval, decision, ...more })(story);
    },
  pauses: (agent?: string) => request('work.paused', { agent }),
  resumes: (agent?: string) => request('work.resumed', { agent }),
  stops: (agent?: string) => request('work.stopped', { agent }),
};

/** Time passes, and each deadline on the way is met when it is due. */
export function after(duration: number): Happening {
  return (story) => {
    const end = story.now + duration;
    for (let due = teamRules.deadline(story.team); due && due.at <= end; due = teamRules.deadline(story.team)) {
      story.now = Math.max(story.now, due.at);
      story.decide(due.input);
    }
    story.now = end;
  };
}

export const restart: Happening = (story) => {
  const input = teamRules.recovery(story.team);
  if (input) story.decide(input);
};

export function tool(name: string, args: JsonObject = {}, outside?: Partial<OutsideTraits>): ToolCall {
  const traits = outside && { toolset: 'ops', timeout: 20 * MINUTE, ...outside };
  return { type: 'tool', id: name, name, arguments: args, outside: traits };
}

export function send(text: string, more: JsonObject = {}): ToolCall {
  return tool('team_chat_send', { text, ...more });
}

/** The ID of the latest message with this text. */
export function idOf({ log }: Story, text: string): number {
  return known(
    log.findLast((event) => event.type === 'message.posted' && event.data.text === text),
    'message',
  ).seq;
}

/** An agent in one thread. Each of its lines ends the call that it has open there. */
export function agent(name: string, thread = 'main') {
  function ends<Type extends 'model.answered' | 'call.failed' | 'tool.returned'>(
    type: Type,
    data: Omit<TeamInputs[Type], 'turn' | 'call'>,
  ): Happening {
    return (story) => {
      const turn = memberOf(story.team, name).turns.get(thread);
      if (!turn?.call) throw new Error(`${name} has no call open in ${thread}.`);
      const actor = type === 'call.failed' ? RUNTIME : `agent:${name}`;
      story.decide({ type, data: { ...data, turn: turn.id, call: turn.call.id }, actor } as TeamInput);
    };
  }
  const answers = (parts: AnswerPart[], more: Partial<TeamInputs['model.answered']> = {}) => {
    const usage = { input: 100, cached: 0, output: 10 };
    return ends('model.answered', { agent: name, model: 'test/model', parts, usage, request: '', ...more });
  };
  return {
    says: (text: string, more?: Partial<TeamInputs['model.answered']>) => answers([{ type: 'text', text }], more),
    isSilent: answers([]),
    calls: (...calls: ToolCall[]) => answers(calls),
    gets: (result: string, status: TeamInputs['tool.returned']['status'] = 'ok') =>
      ends('tool.returned', { status, result }),
    fails: (kind: CallFailure, more: Partial<TeamInputs['call.failed']> = {}) =>
      ends('call.failed', { kind, message: 'The provider said no.', ...more }),
    needs: (tokens: number, terms: Pick<TeamInputs['call.failed'], 'rate' | 'prepaid'> = {}) =>
      ends('call.failed', { kind: 'under_reserved', message: '', tokens, ...terms }),
  };
}

export const [ann, bob, cy] = [agent('ann'), agent('bob'), agent('cy')];
