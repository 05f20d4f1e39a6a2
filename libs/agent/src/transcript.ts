import type { LanguageModelV3ToolResultPart } from '@ai-sdk/provider';
import { digest } from '#lib/log';
import { assistantPart, BYTES_PER_TOKEN, type Message, type Prompting } from '#lib/models';
import { known, type Seq } from '#lib/rules';
import { textOf, type TeamEvent, type TeamEvents, type ToolCall } from '#lib/team';
import * as say from './prompts/wakes.js';

/** Fetches durable events by position, in the order asked for. */
export type ReadEvents = (seqs: Seq[]) => Promise<TeamEvent[]>;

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
  private calls: ToolCall[] = [];
  private results: LanguageModelV3ToolResultPart[] = [];

  constructor(private readonly read: ReadEvents) {}

  /** Adds those of the entries that it does not hold yet. */
  async extend(entries: Seq[]): Promise<void> {
    for (const event of await this.read(entries.filter((seq) => seq > this.through))) {
      if (event.type === 'turn.started') this.tell(await this.opening(event, event.data));
      else if (event.type === 'model.answered') this.answered(event.data);
      else if (event.type === 'tool.finished')
        this.finished(event.data, event.data.result ?? (await this.returned(event)));
      else if (event.type === 'turn.corrected') this.tell([say.notice(event.data.text)]);
      else if (event.type === 'transcript.compacted') await this.restart(event);
      this.through = event.seq;
    }
  }

  private async fetch<Type extends keyof TeamEvents>(seqs: Seq[]): Promise<TeamEvent<Type>[]> {
    return (seqs.length > 0 ? await this.read(seqs) : []) as TeamEvent<Type>[];
  }

  private async one<Type extends keyof TeamEvents>(seq: Seq | null): Promise<TeamEvent<Type>> {
    return known((await this.fetch<Type>([known(seq, 'event')]))[0], 'event');
  }

  private async opening(
    turn: TeamEvent<'turn.started'>,
    facts: Pick<TeamEvents['turn.started'], 'notes' | 'tasks'>,
  ): Promise<string[]> {
    const shown: say.Shown[] = [];
    for (const wake of await this.fetch<'mention.recorded' | 'wake.queued'>(turn.data.wakes)) {
      const seqs = wake.type === 'wake.queued' ? (wake.data.messages ?? []) : [wake.data.message];
      shown.push({ wake, messages: await this.fetch<'message.posted'>(seqs) } as say.Shown);
    }
    this.wakes = shown.map(say.promptingOf);
    // Notes are told in the transcript, once each, so that writing one does not change the front of the prompt.
    const notes = facts.notes
      ? await this.fetch<'memory.written'>(facts.notes.filter((seq) => !this.notes.has(seq)))
      : [];
    for (const note of notes) this.notes.add(note.seq);
    const schema = turn.data.gives_output && (await this.one<'chain.started'>(turn.chain)).data.output_schema;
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

  private async returned(finished: TeamEvent<'tool.finished'>): Promise<string> {
    return (await this.one<'tool.returned'>(finished.cause)).data.result;
  }

  /** The results of a step go into one message, in the order of the calls, as providers demand. */
  private finished({ status, edited }: TeamEvents['tool.finished'], result: string): void {
    const call = known(this.calls[this.results.length], 'tool call');
    const value = edited ? `A person changed the arguments to ${JSON.stringify(edited)}. ${result}` : result;
    const output = { type: status === 'ok' ? 'text' : 'error-text', value: value || '(no output)' } as const;
    this.results.push({ type: 'tool-result', toolCallId: call.id, toolName: call.name, output });
    if (this.results.length === this.calls.length) this.push({ role: 'tool', content: this.results.splice(0) });
  }

  private async restart({ data, cause }: TeamEvent<'transcript.compacted'>): Promise<void> {
    const [summary, turn] = [await this.one<'model.answered'>(cause), await this.one<'turn.started'>(data.turn)];
    Object.assign(this, { messages: [], digest: '', bytes: 0, counted: undefined, notes: new Set() });
    this.tell([
      say.notice('What woke you for the turn that you are in:'),
      ...(await this.opening(turn, data)),
      say.notice(
        `Your conversation so far, this turn included, in summary: ${JSON.stringify(textOf(summary.data.parts))}`,
      ),
      ...say.debtLines(data.owes, data.awaits),
      say.notice('Go on from there. Do not repeat what is already done.'),
    ]);
  }

  private tell(lines: string[]): void {
    this.push({ role: 'user', content: [{ type: 'text', text: lines.join('\n') }] });
  }

  private push(message: Message): void {
    const json = JSON.stringify(message);
    this.messages.push(message);
    this.digest = digest(this.digest + json);
    this.bytes += Buffer.byteLength(json);
  }
}
