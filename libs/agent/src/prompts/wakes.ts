import type { Prompting } from '#lib/models';
import type { Instant } from '#lib/rules';
import type { Attachment, Debt, TaskLine, TeamEvent, TeamEvents } from '#lib/team';

type Posted = TeamEvent<'message.posted'>;

/** A wake with the messages that it shows. */
export type Shown =
  { wake: TeamEvent<'mention.recorded'>; messages: Posted[] } | { wake: TeamEvent<'wake.queued'>; messages: Posted[] };

/** All that people, models and tools wrote is quoted as JSON, so no text can pass for a line of the runtime. */
const quote = JSON.stringify;

export function notice(text: string): string {
  return `[muster] ${text}`;
}

function messageLine({ seq, data }: Posted): string {
  const attachments = data.attachments?.map(described);
  return quote({ id: seq, from: data.author, in_reply_to: data.in_reply_to, text: data.text, attachments });
}

export function described({ name, media_type, size, path, text, cut, pictures }: Attachment): object {
  const unread = text === undefined && !pictures && 'It cannot be shown to you.';
  const note = cut ? 'Its text is cut short here.' : unread || undefined;
  return { name, type: media_type, bytes: size, in_workspace: path, text, note };
}

let clock = { minute: NaN, text: '' };

export function openingLine(time: Instant, thread: string): string {
  const minute = Math.floor(time / 60_000);
  if (clock.minute !== minute) clock = { minute, text: new Date(time).toISOString().slice(0, 16) };
  return notice(`It is ${clock.text}Z. Thread: ${quote(thread)}.`);
}

export function wakeLines({ wake, messages }: Shown): string[] {
  const lines = messages.map(messageLine);
  if (wake.type === 'wake.queued') return [notice(reasonText(wake.data)), ...lines, ...missedLines(wake.data)];
  const { message, from, required } = wake.data;
  if (required === 'ack' || required === 'both') {
    lines.push(notice(`Message ${message} requires an ACK. First call ack_send and restate it in your own words.`));
  }
  if (required === 'response' || required === 'both') {
    lines.push(notice(`${from} requires a response to message ${message}. Mention @${from} back with the result.`));
  }
  return lines;
}

function reasonText({ reason, from, about, text, instruction = '' }: TeamEvents['wake.queued']): string {
  switch (reason) {
    case 'answer':
      return `${from} has answered your message ${about}:`;
    case 'failed':
      return `Your message ${about} to ${from} failed: ${quote(text)}`;
    case 'ack':
      return `${from} understood your message ${about} as: ${quote(text)}. Call ack_verify to confirm or correct that.`;
    case 'ack_confirmed':
      return `${from} confirmed your ACK of message ${about}. Do the work and answer, unless you already have.`;
    case 'ack_corrected':
      return `${from} corrected your ACK of message ${about}: ${quote(text)}. Call ack_send again with what you now understand.`;
    case 'ack_due':
      return `You still owe ${from} an ACK of message ${about}. Call ack_send now.`;
    case 'verification_due':
      return `${from} still waits for you to verify the ACK of your message ${about}. Call ack_verify now.`;
    case 'ack_missing':
      return `${from} did not acknowledge your message ${about}, even when reminded. Do not count on it being understood.`;
    case 'verification_missing':
      return `${from} did not verify your ACK of message ${about}, even when reminded. Go on as you understood it.`;
    case 'output_due':
      return 'Your colleagues are done, and the result is still missing. Close with the JSON now.';
    default:
      return instruction;
  }
}

function missedLines({ from, missed = [] }: TeamEvents['wake.queued']): string[] {
  return missed.map(({ to, outcome }) =>
    notice(`In that answer ${from} mentioned ${quote(to)}, who was not woken (${outcome}).`),
  );
}

export function outputLine(schema: object): string {
  return notice(
    `Once the work is done, your closing text must be nothing but JSON that matches this schema: ${quote(schema)}`,
  );
}

/** The record of an earlier conversation has its words quoted already. */
export function carriedLines(record: string): string[] {
  return [
    notice('You were moved here from another team. Your conversation until then:'),
    record,
    notice('That was the earlier conversation.'),
  ];
}

export function noteLine({ data }: TeamEvent<'memory.written'>): string {
  return notice(`From your memory: ${quote({ name: data.name, text: data.text })}`);
}

export function taskLines(tasks: TaskLine[] | undefined): string[] {
  return tasks ? [notice(`Your open tasks: ${quote(tasks)}`)] : [];
}

export function debtLines(owes: Debt[], awaits: Debt[]): string[] {
  return [
    ...owes.map(({ agent, message }) => notice(`${agent} waits for your answer to message ${message}.`)),
    ...awaits.map(({ agent, message }) => notice(`You wait for ${agent} to answer your message ${message}.`)),
  ];
}

export function promptingOf({ wake, messages }: Shown): Prompting {
  const text = messages.map((message) => message.data.text).join('\n\n');
  if (wake.type === 'wake.queued') {
    return {
      reason: wake.data.reason,
      from: wake.data.from ?? '',
      text: text || (wake.data.text ?? wake.data.instruction ?? ''),
      message: wake.data.about,
    };
  }
  return {
    reason: wake.data.outcome === 'reply' ? 'reply' : 'mention',
    from: wake.data.from,
    text,
    message: wake.data.message,
  };
}
