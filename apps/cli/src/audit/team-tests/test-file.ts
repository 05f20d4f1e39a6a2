import { dirname, isAbsolute, join } from 'node:path';
import { fields, inspect, ScriptRule, teamFileProblems, type TeamFile } from '#lib/api';
import type { Json, JsonObject } from '#lib/json';
import { EVENT_TYPES, type Problem } from '#lib/team';
import { readSource, readTeamFile, TeamFileError, Values } from '#lib/team-file';

const { duration, Field, flag, integer, json, name, object, oneOf, Optional, text, thread } = fields;
const words = text({ min: 1 });

export class ExpectedMessage {
  @Optional(name) from?: string;
  @Optional(words) contains?: string;
}

export class Expectations {
  @Optional(oneOf(['running', 'waiting', 'settled', 'failed', 'bounded', 'stopped'])) status?: string;
  @Optional(json) result?: Json;
  @Optional(words) result_contains?: string;
  @Optional(integer()) turns?: number;
  @Optional(object) state?: JsonObject;
  @Optional([ExpectedMessage]) messages?: ExpectedMessage[];
  @Optional([object]) events?: JsonObject[];
  @Optional([object]) no_events?: JsonObject[];
}

export class Step {
  @Optional(words) post?: string;
  @Optional(name) to?: string;
  @Optional(thread) thread?: string;
  @Optional(object) metadata?: JsonObject;
  @Optional(object) output_schema?: JsonObject;
  @Optional(duration) wait?: string;
  @Optional(name) allow?: string;
  @Optional(name) deny?: string;
  @Optional(Expectations) expect?: Expectations;
}

export class ToolStub {
  @Field(name) name!: string;
  @Optional(name) toolset?: string;
  @Optional(flag) gated?: boolean;
  @Optional(json) result?: Json;
  @Optional(words) error?: string;
}

export class TeamTest {
  @Field(words) name!: string;
  @Optional([ScriptRule]) script?: ScriptRule[];
  @Optional(words) recording?: string;
  @Optional([ToolStub]) tools?: ToolStub[];
  @Field([Step]) steps!: Step[];
}

class TestFile {
  @Field(words) team!: string;
  @Field([TeamTest]) tests!: TeamTest[];
}

export interface Suite {
  team: TeamFile;
  tests: TeamTest[];
  /** `file:line` of what is at this path. */
  placeOf(path: Problem['path']): string;
}

function stepProblems({ post, wait, allow, deny, expect = {} }: Step): Problem[] {
  const problems: Problem[] = [];
  if ([post, wait, allow, deny].filter((action) => action !== undefined).length !== 1)
    problems.push({ path: [], message: 'must have one of post, wait, allow and deny.' });
  for (const list of ['events', 'no_events'] as const) {
    for (const [at, { type }] of (expect[list] ?? []).entries()) {
      if (!EVENT_TYPES.some((known) => known === type))
        problems.push({ path: ['expect', list, at], message: 'must have the type of an event, such as turn.started.' });
    }
  }
  return problems;
}

/** A test that could not fail is a mistake too. */
function testProblems(team: TeamFile, { script, recording, steps }: TeamTest): Problem[] {
  const problems = steps.flatMap((step, at) => within(['steps', at], stepProblems(step)));
  if (!steps.some(({ expect = {} }) => Object.keys(expect).length > 0))
    problems.push({ path: [], message: 'expects nothing. Add "expect" to a step.' });
  if (script && recording) problems.push({ path: [], message: 'has both a script and a recording. Keep one.' });
  if (!script && !recording && !team.script)
    problems.push({ path: [], message: 'needs a script or a recording, since the team file has no script.' });
  return [...problems, ...(script ? teamFileProblems({ ...team, script }, { members: Infinity }) : [])];
}

function within(path: Problem['path'], problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] }));
}

/** Reads and checks a test file and its team. Paths in it are relative to it. */
export async function readSuite(file: string): Promise<Suite> {
  const values = new Values(await readSource(file));
  const beside = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const refuse = (problems: Problem[]): void => {
    if (problems.length > 0) throw new TeamFileError(problems.map((one) => values.mistakeOf(one, 'A test file')));
  };
  const { value, problems } = inspect(TestFile, values.read(TestFile));
  refuse(problems);
  const team = await readTeamFile(beside(value.team));
  if (value.tests.length === 0) refuse([{ path: ['tests'], message: 'must not be empty.' }]);
  refuse(value.tests.flatMap((test, at) => within(['tests', at], testProblems(team, test))));
  return {
    team,
    tests: value.tests.map((test) => ({ ...test, recording: test.recording && beside(test.recording) })),
    placeOf: (path) => `${file}:${values.placeOf(path).line}`,
  };
}
