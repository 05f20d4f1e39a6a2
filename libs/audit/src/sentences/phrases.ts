import type { TimelineEntry } from '#lib/api';
import { firstPart } from '#lib/json';
import type { Instant, LogEvent } from '#lib/rules';
import type { TeamEvents } from '#lib/team';

export type Sentences = { [T in keyof TeamEvents]?: (data: TeamEvents[T], event: LogEvent) => Sentence };

/** Without `who`, it is about the member whose turn the event belongs to, or else about the event's actor. */
export interface Sentence extends Pick<TimelineEntry, 'what' | 'tone'> {
  who?: string;
}

export const LONGEST_QUOTE = 2000;
export const MUSTER = 'muster';

const toned =
  (tone: Sentence['tone']) =>
  (what: string, who?: string): Sentence => ({ what, who, tone });
export const [speech, action, trouble, aside] = [
  toned('speech'),
  toned('action'),
  toned('trouble'),
  toned('bookkeeping'),
];

export function cut(text: string, length: number): string {
  return text.length <= length ? text : `${firstPart(text, length)}…`;
}

export const quote = (text: string, length = 200): string => `“${cut(text, length)}”`;
export const value = (json: unknown): string => cut(JSON.stringify(json), 200);
export const because = (reason: string | undefined): string => (reason ? `: ${cut(reason, 500)}` : '');
export const inThread = (thread: string | undefined): string => (thread && thread !== 'main' ? ` in ${thread}` : '');
export const stateKey = ({ key, thread }: { key: string; thread?: string }): string =>
  thread === undefined ? key : `${key} (of thread ${thread})`;
/** After an approval the actor is whoever gave it, and not the member that then acted. */
export const doer = (by: string): string | undefined => (by === 'user' ? undefined : by);

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`;
}

export function lasting(from: Instant, until: Instant): string {
  const seconds = Math.max(0, Math.ceil((until - from) / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
