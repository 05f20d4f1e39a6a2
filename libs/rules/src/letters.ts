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
  /** The last letter from each sender's stream. */
  heard: Map<string, { id: Seq; time: Instant }>;
}

export interface LetterInputs<Body> {
  'letter.received': { from: string; id: Seq; time: Instant; body: Body };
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
export function requireNewLetter({ heard }: Mail, { from, id, time }: LetterInputs<unknown>['letter.received']): void {
  const last = heard.get(from);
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
    mail.heard.set(from, { id, time });
  },
};
