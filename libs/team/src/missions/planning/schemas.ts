import type { JsonObject } from '#lib/json';
import { flag, object, text } from '../../tools/tool.js';
import type { GateCommand, TaskSpec } from '../mission.js';
import { TRUST_LEVELS, type Trust } from '../vocabulary.js';

export const MOST_TASKS = 5000;
const SECTION = 20_000;

export function list(items: JsonObject, maxItems: number, description?: string): JsonObject {
  return { type: 'array', items, maxItems, ...(description && { description }) };
}

const name = text('Short, such as api or chapter-1.', 64);

export const claims = list(
  object(['claim', 'source'], { claim: text(undefined, 1000), source: text('A URL or a full citation.', 1000) }),
  100,
  'For research: each claim of the text, with its source.',
);

/** The parts of the SMM that both a plan and a replan can write. */
export interface Model {
  glossary?: string;
  facts?: string;
  risks?: string;
  style?: { name: string; rule: string; hard: boolean }[];
  decision_rights?: { topic: string; holder: string }[];
  contracts?: { name: string; text: string }[];
}

const model = {
  glossary: text('Terms, and what each means here.', SECTION),
  facts: text('Facts and canon that no result may contradict.', SECTION),
  risks: text('What may go wrong, and the response to each.', SECTION),
  style: list(
    object(['name', 'rule', 'hard'], {
      name,
      rule: text(undefined, 1000),
      hard: flag('Breaking a hard rule sends the work back. Breaking a soft one is only noted.'),
    }),
    50,
    'All style rules.',
  ),
  decision_rights: list(
    object(['topic', 'holder'], { topic: text(undefined, 100), holder: text('A member.', 64) }),
    50,
    'Who decides what. The lead decides all else.',
  ),
  contracts: list(object(['name', 'text'], { name, text: text(undefined, SECTION) }), 500, 'What tasks must agree on.'),
};

const task = {
  name,
  subject: text('One line.', 500),
  description: text('All that its owner needs to know, and when it is done.', SECTION),
  owner: text('A contributor. Leave out for whoever is idle first.', 64),
  after: list(text(), 1000, 'The tasks that must be verified before it begins.'),
  contracts: list(text(), 20, 'The contracts that it rests on.'),
  files: list(text(undefined, 500), 100, 'For code: the files and folders that it owns. No wildcards.'),
  group: text('For code: tasks of one group only build together, so they are merged and checked as one.', 64),
  artifact: text('For prose: the name of its file, such as chapter-1.md.', 64),
};

const strong = text('Why it needs the strong model. Leave out for the standard one.', 500);
const tools = list(
  text(undefined, 64),
  10,
  'Toolsets that it needs: web, files, terminal, or one that the person named. Code comes with files and terminal.',
);

export interface MemberPlan {
  name: string;
  role: string;
  tools?: string[];
  strong?: string;
  trust?: Trust;
  team_tools?: boolean;
  remote?: boolean;
}

export interface Plan extends Model {
  done: string;
  rubric?: string[];
  decisions?: string[];
  members: MemberPlan[];
  monitor?: Pick<MemberPlan, 'tools' | 'strong'>;
  tasks: TaskSpec[];
  setup?: string;
  hosts?: string[];
  commands?: GateCommand[];
  protected?: string[];
  limits?: { turns?: number; minutes?: number };
}

export const PLAN = object(['done', 'members', 'tasks'], {
  done: text('The definition of done.', SECTION),
  rubric: list(text(undefined, 1000), 20, 'What the gate judges. Needed for all but code.'),
  ...model,
  decisions: list(text(undefined, 2000), 20, 'What is decided already, and why.'),
  members: {
    ...list(
      object(['name', 'role'], {
        name,
        role: text('What it is responsible for.', 2000),
        tools,
        strong,
        trust: {
          type: 'string',
          enum: [...TRUST_LEVELS],
          description: 'When its work is checked again. Default: on_change.',
        },
        team_tools: flag('False only if it cannot use the team tools. That makes the mode mediated.'),
        remote: flag('Another program serves it. Only if the person said so.'),
      }),
      50,
      'The contributors. Leave out yourself and the monitor.',
    ),
    minItems: 1,
  },
  monitor: object([], { tools, strong }),
  tasks: { ...list(object(['name', 'subject'], task), MOST_TASKS), minItems: 1 },
  setup: text('For code: what prepares a fresh checkout, such as npm ci.', 2000),
  hosts: list(text(undefined, 260), 20, "The hosts that the set-up and the members' commands may reach."),
  commands: list(
    object(['name', 'run', 'part_of_goal'], {
      name: text('Such as build, test or lint.', 64),
      run: text('A shell command.', 2000),
      part_of_goal: flag('It must pass even if it fails today. If false, what fails today may go on failing.'),
    }),
    10,
    'For code: the gate.',
  ),
  protected: list(text(undefined, 500), 100, 'For code: files and folders that no task may change.'),
  limits: object([], {
    turns: { type: 'integer', minimum: 1 },
    minutes: { type: 'integer', minimum: 1, maximum: 525_600 },
  }),
});

export type TaskChange = Partial<TaskSpec> & { name: string; redo?: string; drop?: boolean };

export interface Replan extends Model {
  reason: string;
  tasks?: TaskChange[];
  strong?: { member: string; reason: string }[];
}

export const REPLAN = object(['reason'], {
  reason: text('What you found and decided. It is logged as a decision.', 2000),
  ...model,
  contracts: { ...model.contracts, description: 'Only new and changed ones, each with its whole text.' },
  tasks: list(
    object(['name'], {
      ...task,
      redo: text('Send it back to its owner, with what must change.', 4000),
      drop: flag('It is no longer needed.'),
    }),
    MOST_TASKS,
    'Only new and changed tasks, and of a changed one only what changes.',
  ),
  strong: list(
    object(['member', 'reason'], { member: text(), reason: text(undefined, 500) }),
    50,
    'Members who get the strong model.',
  ),
});
