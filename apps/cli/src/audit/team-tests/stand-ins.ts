import { eventsBetween, ExportFile } from '#lib/audit';
import { ModelError, type Model, type ModelAnswer } from '#lib/models';
import type { Seq } from '#lib/rules';
import { chatRead, fold, type TeamEvent, type TeamEvents } from '#lib/team';
import type { OutsideTool, Tool } from '#lib/tools';
import type { ToolStub } from './test-file.js';

function standIn(name: string, traits: Partial<OutsideTool>, run: OutsideTool['run']): OutsideTool {
  return { name, description: `Stands in for ${name}.`, parameters: { type: 'object' }, ...traits, run };
}

export function stubbed({ name, toolset, gated, result, error }: ToolStub): OutsideTool {
  return standIn(name, { toolset, gated }, () => (error === undefined ? result : Promise.reject(new Error(error))));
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
  return {
    parts: parts.map((part) => (part.type === 'tool' ? { ...part, arguments: JSON.stringify(part.arguments) } : part)),
    usage,
    cutOff: cut_off,
  };
}

/** A model and tools that give each member, one after another, what it got in the same thread of an export. */
export async function recorded(path: string): Promise<{ model: Model; tools: OutsideTool[] }> {
  const log = await ExportFile.open(path);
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
        if (part.type === 'tool' && part.outside && part.name !== chatRead.name)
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
