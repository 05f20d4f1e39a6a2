import type { JsonObject } from '#lib/json';
import { DEFAULT_LIMITS as LIMITS, WAKE_REASONS } from '#lib/team';
import { duration, Field, flag, integer, matching, name, object, oneOf, Optional, text } from './fields.js';
import { SkillFile } from './team-file/workbench.js';
import { McpServerFile, HttpToolFile } from './team-file/connectors.js';
import { RoutineFile } from './team-file/routines.js';
import { RoomFile } from './team-file/rooms.js';
import { ScreenFile } from './team-file/screen.js';
import { BudgetFile } from './team-file/budget.js';

const count = integer({ min: 1, max: 1_000_000 });
export const modelName = matching(
  /^(scripted|strong|standard|[\w-]{1,64}\/[^\s\p{Cc}\p{Cs}]{1,200})$/u,
  'must be provider/name, such as compatible/llama3.3, or one of scripted, strong and standard',
);

export class LimitsFile {
  @Optional(count, `How many members one turn may wake. Default ${LIMITS.mentions}.`) mentions?: number;
  @Optional(count, `How many agents deep work may be handed on. Default ${LIMITS.depth}.`) depth?: number;
  @Optional(duration, 'How long until one agent may wake the same one again in a thread. Default 60s.') cooldown?:
    string | number;
  @Optional(count, `Turns in a chain, not counting those that a person woke. Default ${LIMITS.chain_turns}.`)
  chain_turns?: number;
  @Optional(count, `Model answers in a turn. Default ${LIMITS.steps}.`) steps?: number;
  @Optional(count, `Conversations that one agent works in at once. Default ${LIMITS.conversations}.`)
  conversations?: number;
  @Optional(duration, 'When an undecided approval lapses as a denial. Default 7d.') approval_timeout?: string | number;
  @Optional(duration, 'When work that cannot be paid for fails. Default 7d.') budget_timeout?: string | number;
  @Optional(duration, 'How long one model call may take. Default 15m.') model_timeout?: string | number;
  @Optional(integer({ max: 100 }), `Retries of a failed model call. Default ${LIMITS.retries}.`) retries?: number;
}

export class AgentFile {
  @Field(name, 'What others write after the @. `user`, `all` and `everyone` are reserved.') name!: string;
  @Optional(text({ max: 200 }), 'Its job in a few words, shown beside its name.') title?: string;
  @Optional(text({ max: 100_000 }), 'An emoji, or an image as a data: URL. Default: one made from its name.')
  avatar?: string;
  @Optional(text({ max: 2000 }), 'What its colleagues are told about it.') description?: string;
  @Optional(text({ max: 200_000 }), 'Its standing instructions.') soul?: string;
  @Optional(modelName, "Default: the team's model.") model?: string;
  @Optional(modelName, 'Takes over when retries run out.') fallback?: string;
  @Optional([name], 'Tools and toolsets beyond chat, state, tasks and memory.') tools?: string[];
  @Optional([name], 'Default tools or toolsets to switch off.') without?: string[];
  @Optional([name], "Tools or toolsets that wait for a person's approval.") approve?: string[];
  @Optional(flag, 'Another program serves this member.') remote?: boolean;
  @Optional([name], "The skills that it may read: the team's, or bundled ones. Default: all.") skills?: string[];
  @Optional(BudgetFile, "Its own share of the team's budget.") budget?: BudgetFile;
  @Optional(flag, 'False takes message_agent and its instructions away.') bot_protocol?: boolean;
  @Optional(flag, "False keeps it from the account's API keys and logins.") account_keys?: boolean;
  @Optional(ScreenFile, 'Its desktop, if it has the computer toolset.') screen?: ScreenFile;
}

export class EdgeFile {
  @Field(name, 'The sender.') from!: string;
  @Field(name, 'Whom it may wake. An answer needs no edge.') to!: string;
  @Optional(text({ max: 200 }), 'What the sender should wake the recipient for.') label?: string;
}

export class ScriptCall {
  @Field(name, "The tool's name.") tool!: string;
  @Optional(object, 'Placeholders work as in `say`.') arguments?: JsonObject;
}

export class ScriptStep {
  @Field([ScriptCall], 'The tool calls of one answer.') calls!: ScriptCall[];
}

export class ScriptRule {
  @Field(name, 'The member that this rule is for.') agent!: string;
  @Optional(name, 'Only when woken by this member, or by `user`.') from?: string;
  @Optional(oneOf(['mention', 'reply', ...WAKE_REASONS]), 'Only when woken for this reason.') reason?: string;
  @Optional(text({ min: 1 }), 'Only when the waking text contains this, whatever its case.') contains?: string;
  @Optional([ScriptStep], 'Answers with tool calls, given one after another.') steps?: ScriptStep[];
  @Optional(
    text(),
    'The closing text. {{text}}, {{from}} and {{message}} stand for the wake, and {{result}} for the last tool result. Left out: silence.',
  )
  say?: string;
}

export class TeamFile {
  @Field(name, '1 to 64 characters in any script, without @, / or :. Case does not count.') name!: string;
  @Optional(text({ max: 2000 }), 'What the team is for. Every member is told.') description?: string;
  @Optional(
    modelName,
    "`provider/name`, `strong`, `standard` or `scripted`, for agents that name none. Default: the account's model.",
  )
  model?: string;
  @Optional(modelName, 'Takes over when retries run out, for agents that name none.') fallback?: string;
  @Optional(name, 'Who gets a message that names no member. Default: the first agent.') entry?: string;
  @Optional(LimitsFile, 'What keeps its chains finite.') limits?: LimitsFile;
  @Optional(BudgetFile, 'What it may spend.') budget?: BudgetFile;
  @Optional([AgentFile], 'Its members.') agents?: AgentFile[];
  @Optional([EdgeFile], 'Who may wake whom. Left out: everyone may wake everyone.') edges?: EdgeFile[];
  @Optional([SkillFile], 'Instructions that members load when they need them.') skills?: SkillFile[];
  @Optional([text({ min: 1, max: 260 })], 'The hosts that sandboxed commands may reach. Default: none.')
  hosts?: string[];
  @Optional([McpServerFile], 'MCP servers. A member that lists one in its tools has all of its tools.')
  mcp?: McpServerFile[];
  @Optional([HttpToolFile], 'HTTP endpoints that members can have as tools.') http?: HttpToolFile[];
  @Optional([RoutineFile], 'Prompts that members get on a schedule.') routines?: RoutineFile[];
  @Optional([RoomFile], 'Conversations in which two to six bots speak in turn.') rooms?: RoomFile[];
  @Optional([ScriptRule], 'What the scripted model answers. The first rule that fits a wake is used.')
  script?: ScriptRule[];
}
