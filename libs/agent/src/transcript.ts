import type { LanguageModelV3ToolResultPart } from '@ai-sdk/provider';
import { digest } from '#lib/log';
import { assistantPart, BYTES_PER_TOKEN, filePart, TOOL_FILES, type Message, type Prompting } from '#lib/models';
import { known, type Seq } from '#lib/rules';
import { textOf, type Attachment, type TeamEvent, type TeamEvents, type ToolCall } from '#lib/team';
import * as say from './prompts/wakes.js';
import { Sources, type EventSource } from './sources.js';

/** What an image or a scanned page counts as in `bytes`: no fewer than the tokens that providers charge for one. */
const PICTURE_BYTES = 6000;

export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/**
 * What one agent has seen and said in one conversation. It is a function of the log alone and only ever grows at its
 * end until it is compacted, so a live request and one that is rebuilt for an audit are the same bytes.
 */
export class Transcript {
  messages: Message[] = [];
  /** Covers every message, and costs only the new ones to keep up. */
  digest = '';
  bytes = 0;
  /** The last entry that it holds. */
  through: Seq = 0;
  /** What woke the agent for its latest turn. */
  wakes: Prompting[] = [];
  /** The size of the last request and its answer as the provider counted it, and `bytes` at that point. */
  counted: { tokens: number; bytes: number } | undefined;
  private notes = new Set<Seq>();
  /** The files that go with the next message from the user's side. */
  private files: Attachment[] = [];
  private calls: ToolCall[] = [];
  private results: LanguageModelV3ToolResultPart[] = [];

  constructor(private readonly log: EventSource) {}

  /** Adds those of the entries that it does not hold yet. */
  async extend(entries: Seq[]): Promise<void> {
    const sources = this.sourcesOf(entries);
    if (!sources.isComplete) await sources.complete();
    this.take(sources);
  }

  /** The same, but only if that takes no read. Says whether it did. */
  extendNow(entries: Seq[]): boolean {
    const sources = this.sourcesOf(entries);
    if (sources.isComplete) this.take(sources);
    return sources.isComplete;
  }

  private sourcesOf(entries: Seq[]): Sources {
    return new Sources(
      entries.filter((seq) => seq > this.through),
      this.log,
    );
  }

  private take(sources: Sources): void {
    for (const seq of sources.entries) {
      const event = sources.at(seq);
      if (event.type === 'turn.started') this.tell(this.opening(sources, event, event.data));
      else if (event.type === 'model.answered') this.answered(event.data);
      else if (event.type === 'tool.finished') this.finished(sources, event);
      else if (event.type === 'turn.corrected') this.tell([say.notice(event.data.text)]);
      else if (event.type === 'transcript.compacted') this.restart(sources, event);
      else if (event.type === 'context.carried') this.tell(say.carriedLines(event.data.text));
      this.through = seq;
    }
  }

  private opening(
    sources: Sources,
    turn: TeamEvent<'turn.started'>,
    facts: Pick<TeamEvents['turn.started'], 'notes' | 'tasks'>,
  ): string[] {
    const shown = turn.data.wakes.map((seq) => {
      const wake = sources.at<'mention.recorded' | 'wake.queued'>(seq);
      const messages = wake.type === 'wake.queued' ? (wake.data.messages ?? []) : [wake.data.message];
      return { wake, messages: messages.map((message) => sources.at<'message.posted'>(message)) } as say.Shown;
    });
    this.wakes = shown.map(say.promptingOf);
    this.files = shown.flatMap(({ messages }) => messages.flatMap(({ data }) => data.attachments ?? []));
    // Notes are told in the transcript, once each, so that writing one does not change the front of the prompt.
    const notes = (facts.notes ?? [])
      .filter((seq) => !this.notes.has(seq))
      .map((seq) => sources.at<'memory.written'>(seq));
    for (const note of notes) this.notes.add(note.seq);
    const schema = turn.data.gives_output && sources.at<'chain.started'>(turn.chain).data.output_schema;
    return [
      say.openingLine(turn.time, turn.data.thread),
      ...notes.map(say.noteLine),
      ...say.taskLines(facts.tasks),
      ...shown.flatMap(say.wakeLines),
      ...(schema ? [say.outputLine(schema)] : []),
    ];
  }

  private answered({ parts, usage, scripted }: TeamEvents['model.answered']): void {
    this.calls = parts.filter((part) => part.type === 'tool');
    const content = parts.filter((part) => part.type !== 'text' || part.text.trim() !== '').map(assistantPart);
    // Providers refuse an answer with nothing in it, or nothing but reasoning.
    if (!content.some((part) => part.type !== 'reasoning')) content.push({ type: 'text', text: '[SILENT]' });
    this.push({ role: 'assistant', content });
    this.counted =
      scripted || usage.input + usage.cached === 0
        ? undefined
        : { tokens: usage.input + usage.cached + usage.output, bytes: this.bytes };
  }

  /** The results of a step go into one message, in the order of the calls, as providers demand. */
  private finished(sources: Sources, { data, cause }: TeamEvent<'tool.finished'>): void {
    const { status, edited, result = sources.at<'tool.returned'>(cause).data.result } = data;
    const call = known(this.calls[this.results.length], 'tool call');
    const value = edited ? `A person changed the arguments to ${JSON.stringify(edited)}. ${result}` : result;
    const output = { type: status === 'ok' ? 'text' : 'error-text', value: value || '(no output)' } as const;
    this.results.push({ type: 'tool-result', toolCallId: call.id, toolName: call.name, output });
    if (data.result === undefined) this.files.push(...(sources.at<'tool.returned'>(cause).data.attachments ?? []));
    if (this.results.length < this.calls.length) return;
    this.push({ role: 'tool', content: this.results.splice(0) });
    if (this.files.length > 0)
      this.tell([TOOL_FILES, ...this.files.map((file) => JSON.stringify(say.described(file)))]);
  }

  private restart(sources: Sources, { data, cause }: TeamEvent<'transcript.compacted'>): void {
    const [summary, turn] = [sources.at<'model.answered'>(cause), sources.at<'turn.started'>(data.turn)];
    Object.assign(this, { messages: [], digest: '', bytes: 0, counted: undefined, notes: new Set() });
    this.tell([
      say.notice('What woke you for the turn that you are in:'),
      ...this.opening(sources, turn, data),
      say.notice(
        `Your conversation so far, this turn included, in summary: ${JSON.stringify(textOf(summary.data.parts))}`,
      ),
      ...say.debtLines(data.owes, data.awaits),
      say.notice('Go on from there. Do not repeat what is already done.'),
    ]);
  }

  private tell(lines: string[]): void {
    const shown = this.files.splice(0).filter(({ pictures }) => pictures);
    this.push({ role: 'user', content: [{ type: 'text', text: lines.join('\n') }, ...shown.map(filePart)] });
    for (const { pictures = 0 } of shown) this.bytes += pictures * PICTURE_BYTES;
  }

  private push(message: Message): void {
    const json = JSON.stringify(message);
    this.messages.push(message);
    this.digest = digest(this.digest + json);
    this.bytes += Buffer.byteLength(json);
  }
}
