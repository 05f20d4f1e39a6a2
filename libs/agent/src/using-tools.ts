import { attachmentOf, MOST_FILES, withTextsCut } from '#lib/files';
import { copy, excerpt, type Json, type JsonObject } from '#lib/json';
import { known } from '#lib/rules';
import {
  argumentsOf,
  chatRead,
  TEAM_TOOLS,
  unknownOutcome,
  type Attachment,
  type Step,
  type TeamInputs,
} from '#lib/team';
import { OutcomeUnknown, traitsOf, WithFiles, type ToolResult } from '#lib/tools';
import { readChat } from './chat-read.js';
import type { Job, Perform } from './job.js';
import { searchWith } from './searching.js';

const MOST_OUTPUT = 100_000;

type Ending = Pick<TeamInputs['tool.returned'], 'status' | 'result' | 'attachments' | 'bill'>;

/** The same for every attempt at the step's next call. */
export function callKey(stream: string, step: Step): string {
  return `${stream}-${step.answer}-${step.next}`;
}

function asText(output: Json | undefined = ''): string {
  return typeof output === 'string' ? output : JSON.stringify(output);
}

export function outputText(output: Json | undefined): string {
  return excerpt(asText(output), MOST_OUTPUT);
}

/** Runs the outside tool that the turn waits for. */
export const useTool: Perform = async (job) => {
  const { turn, call, place } = job;
  const step = known(turn.step, 'step');
  const toolCall = known(step.calls[step.next], 'tool call');
  const key = callKey(place.host.stream.id, step);
  let ending: Ending;
  // The rules read what a built-in tool has looked up, so that stays as it is.
  const isBuiltIn = toolCall.name === chatRead.name || TEAM_TOOLS.has(toolCall.name);
  const refined = async (text: string): Promise<string> => outputText(isBuiltIn ? text : await place.refine(text, job));
  try {
    const run = await find(job, toolCall.name, key);
    if (!job.isWanted) return undefined;
    const args = argumentsOf(step, toolCall);
    const search = toolCall.outside?.search;
    ending = search ? await searchWith(job, search.model, asText(args.query)) : await endingOf(job, await run(args));
    ending.result = await refined(ending.result);
  } catch (error) {
    const message = await refined(error instanceof Error ? error.message : String(error));
    ending = error instanceof OutcomeUnknown ? unknownOutcome(message) : { status: 'error', result: message };
  }
  return { type: 'tool.returned', actor: job.actor, data: { turn: turn.id, call: call.id, ...ending } };
};

async function endingOf(job: Job, result: ToolResult): Promise<Ending> {
  const { output, files } = result instanceof WithFiles ? result : { output: result, files: undefined };
  return { status: 'ok', result: asText(output), attachments: files && (await stored(job, files)) };
}

async function stored({ place, signal }: Job, files: WithFiles['files']): Promise<Attachment[]> {
  const { facilities, stream } = place.host;
  const attachments: Attachment[] = [];
  for (const { name, data } of files.slice(0, MOST_FILES)) {
    attachments.push(await attachmentOf(facilities.store, stream.id, excerpt(name, 200), data, signal));
  }
  return withTextsCut(attachments);
}

async function find(job: Job, name: string, key: string): Promise<(args: JsonObject) => Promise<ToolResult>> {
  const { turn, place } = job;
  if (name === chatRead.name) return (args) => readChat(place.host, turn, args);
  const lookUp = TEAM_TOOLS.has(name) && place.lookups[name];
  if (lookUp) return (args) => lookUp(args, job);
  const { account } = place.host.stream;
  const tool = (await place.toolbox(job.scope)).find((candidate) => candidate.name === name);
  if (!tool || !('run' in tool)) throw new Error(`The tool ${name} is not available on this server.`);
  if (traitsOf(tool).version !== turn.step?.calls[turn.step.next]?.outside?.version)
    throw new Error(`The tool ${name} has changed since it was called, so it did not run. Call it again.`);
  const { id: chain, thread, metadata } = turn.chain;
  const context = {
    key,
    account,
    team: place.host.state.settings.name,
    agent: turn.member.name,
    thread,
    chain,
    signal: job.signal,
  };
  // A tool gets copies: what it changes must not reach the team's state.
  return async (args) => tool.run(copy(args), { ...context, metadata: copy(metadata) });
}
