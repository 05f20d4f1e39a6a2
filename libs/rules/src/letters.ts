import type { Evolvers, Instant, Seq } from './event.js';
import { Refusal } from './refusal.js';

/** Another stream of the same account. */
export interface Address {
  kind: string;
  name: string;
}

/** A message from one stream to another. It is carried, in order, until the receiving stream has logged it. */
export interface Letter<Body = unknown> {
  /** The event that sent it. */
  id: Seq;
  time: Instant;
  to: Address;
  body: Body;
}

export interface Mail {
  outbox: Letter[];
  /** The last letter from each sender's stream, and the last ones that were declined. */
  heard: Map<string, { id: Seq; time: Instant; declined?: Declined[] | undefined }>;
}

interface Postmark {
  from: string;
  id: Seq;
  time: Instant;
}

type Declined = Postmark & { reason: string };

/** A sender is at most one letter ahead of its durable receipts, so after a crash it asks again about two at most. */
const DECLINED_KEPT = 2;

export interface LetterInputs<Body> {
  'letter.received': Postmark & { body: Body };
  /** A refusal is not logged, so without this a late copy of a refused letter could still be taken. */
  'letter.declined': Declined;
  /** `refused` is why the receiver would not take it. */
  'letter.delivered': { letter: Seq; refused?: string };
}

export interface LetterEvents<Sent, Received> extends LetterInputs<Received> {
  'letter.sent': { to: Address; body: Sent };
}

export function emptyMail(): Mail {
  return { outbox: [], heard: new Map() };
}

/** Refuses a letter that was logged before. The time comes first, because an erased sender counts from 1 again. */
export function requireNewLetter({ heard }: Mail, { from, id, time }: Postmark): void {
  const last = heard.get(from);
  const declined = last?.declined?.find((letter) => letter.id === id && letter.time === time);
  if (declined) throw new Refusal('conflict', declined.reason);
  if (last && (time - last.time || id - last.id) <= 0) {
    throw new Refusal('conflict', `Letter ${id} from ${from} was already received.`, { received: true });
  }
}

export function requireSentLetter({ outbox }: Mail, { letter }: LetterInputs<unknown>['letter.delivered']): Letter {
  const sent = outbox.find(({ id }) => id === letter);
  if (!sent) throw new Refusal('conflict', `Letter ${letter} is not in the outbox.`);
  return sent;
}

export const evolveLetters: Evolvers<{ mail: Mail }, LetterEvents<unknown, unknown>> = {
  'letter.sent'({ mail }, { to, body }, { seq, time }) {
    mail.outbox.push({ id: seq, time, to, body });
  },
  'letter.delivered'({ mail }, { letter }) {
    mail.outbox = mail.outbox.filter(({ id }) => id !== letter);
  },
  'letter.received'({ mail }, { from, id, time }) {
    mail.heard.set(from, { id, time, declined: mail.heard.get(from)?.declined });
  },
  'letter.declined'({ mail }, letter) {
    const { from, id, time } = letter;
    const declined = [...(mail.heard.get(from)?.declined ?? []), letter].slice(-DECLINED_KEPT);
    mail.heard.set(from, { id, time, declined });
  },
};
