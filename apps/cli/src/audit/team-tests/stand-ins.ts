import { eventsBetween, ExportFile } from '#lib/audit';
import { isJsonObject } from '#lib/json';
import { ModelError, type Model, type ModelAnswer } from '#lib/models';
import { Refusal, type Seq } from '#lib/rules';
import { BUILT_IN_TOOLS, fold, type TeamEvent, type TeamEvents } from '#lib/team';
import { OWN_OUTSIDE_TOOLS, toolProblem, type OutsideTool, type Tool } from '#lib/tools';
import type { ToolStub } from './test-file.js';

function standIn(name: string, traits: Partial<OutsideTool>, run: OutsideTool['run']): OutsideTool {
  return { name, description: `Stands in for ${name}.`, parameters: { type: 'object' }, ...traits, run };
}

export function stubbed({ name, toolset, gated, result, error }: ToolStub): OutsideTool {
  return standIn(name, { toolset, gated }, () => (error === undefined ? result : Promise.reject(new Error(error))));
}

/** The stand-ins for tools that Muster does not bring itself. Of two with one name, the later counts. */
export function added(standIns: OutsideTool[]): OutsideTool[] {
  const own = Object.values(OWN_OUTSIDE_TOOLS).flat();
  const tools = [...new Map(standIns.map((tool) => [tool.name, tool])).values()].filter(
    ({ name }) => !own.includes(name),
  );
  for (const tool of tools) {
    const problem = toolProblem(tool);
    if (problem) throw new Refusal('invalid', `A test cannot stand in for ${JSON.stringify(tool.name)}: ${problem}.`);
  }
  return tools;
}

/** A tool of Muster's or of the team file keeps its schema and its gate, so a test checks those, and never runs. */
export function disarmed(tool: Tool, standIns: OutsideTool[]): OutsideTool {
  const given = standIns.findLast(({ name }) => name === tool.name);
  const lack = `This test has no stand-in for ${tool.name}. Add one under "tools".`;
  const run: OutsideTool['run'] = (args, context) =>
    given ? given.run(args, context) : Promise.reject(new Error(lack));
  // A real model's provider must not search in its place either.
  return Object.assign({ ...tool, run }, { searches: undefined });
}

function answerOf({ parts, usage, cut_off }: TeamEvents['model.answered']): ModelAnswer {
  // Played as they are, these would show only later, as a fault of the runtime.
  const calls = parts.filter((part) => part.type === 'tool');
  if (!isJsonObject(usage) || calls.some((call) => typeof call.name !== 'string' || !isJsonObject(call.arguments)))
    throw new Error("a model's answer lacks its usage, or a call its name or arguments.");
  return {
    parts: parts.map((part) => (part.type === 'tool' ? { ...part, arguments: JSON.stringify(part.arguments) } : part)),
    usage,
    cutOff: cut_off,
  };
}

interface Recording {
  model: Model;
  tools: OutsideTool[];
}

/** A model and tools that give each member, one after another, what it got in the same thread of an export. */
export async function recorded(path: string): Promise<Recording> {
  const log = await ExportFile.open(path);
  return log.distrust(recordingOf(log));
}

async function recordingOf(log: ExportFile): Promise<Recording> {
  const keyOf = (agent = '', thread = '', tool = ''): string => JSON.stringify([fold(agent), thread, tool]);
  const answers = new Map<string, ModelAnswer[]>();
  const results = new Map<string, TeamEvents['tool.returned'][]>();
  const add = <T>(lists: Map<string, T[]>, key: string, item: T): void =>
    void (lists.get(key)?.push(item) ?? lists.set(key, [item]));
  /** The key of each turn and of each tool call. */
  const keys = new Map<Seq, string>();
  const tools = new Map<string, OutsideTool>();
  const run =
    (name: string): OutsideTool['run'] =>
    (_, { agent, thread }) => {
      const next = results.get(keyOf(agent, thread, name))?.shift();
      if (next?.status === 'ok') return next.result;
      throw new Error(next?.result ?? `The recording has no further result of ${name} for ${agent}.`);
    };

  for await (const events of eventsBetween(log, 0, await log.last())) {
    for (const { seq, type, data } of events as TeamEvent[]) {
      if (type === 'turn.started') keys.set(seq, keyOf(data.agent, data.thread));
      if (type === 'call.started' && data.tool) keys.set(seq, keyOf(data.agent, data.thread, data.tool));
      if (type === 'tool.returned') add(results, keys.get(data.call) ?? '', data);
      if (type !== 'model.answered' || data.record_bytes !== undefined) continue;
      add(answers, keys.get(data.turn) ?? '', answerOf(data));
      for (const part of data.parts) {
        // A team tool that looks something up is logged as an outside one, but is a rule and really runs.
        if (part.type === 'tool' && part.outside && !BUILT_IN_TOOLS.some(({ name }) => name === part.name))
          tools.set(part.name, standIn(part.name, part.outside, run(part.name)));
      }
    }
  }
  const model: Model = {
    id: 'recorded/answers',
    scripted: true,
    contextWindow: Number.MAX_SAFE_INTEGER,
    maxOutput: 0,
    answer({ situation: { agent, thread } }) {
      const next = answers.get(keyOf(agent, thread))?.shift();
      const lack = `The recording has no further answer of ${agent} in the thread ${thread}.`;
      return next ? Promise.resolve(next) : Promise.reject(new ModelError('fatal', lack));
    },
  };
  return { model, tools: [...tools.values()] };
}
