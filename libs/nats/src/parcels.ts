import { randomUUID } from 'node:crypto';
import { headers, type MsgHdrs, type NatsConnection, type Subscription } from 'nats';
import { Refusal } from '#lib/rules';
import { isInbox, NODE_INBOX } from './connection.js';

/**
 * A payload over the server's `max_payload` travels as a parcel. The sender keeps it, listens on `INBOX.parcel`, and
 * sends an empty message with the header `Muster-Parcel: INBOX SIZE`. The receiver asks that subject for an offset, in
 * decimal, and gets as many bytes from there on as fit in a message, until it has them all.
 */
export const PARCEL_HEADER = 'Muster-Parcel';

export interface Packed {
  data: Uint8Array;
  headers?: MsgHdrs;
}

const LIFETIME = 15_000;
const PART_TIMEOUT = 5000;
/** Headers count toward `max_payload`. */
const HEADER_ROOM = 4096;
/** Past this the oldest parcels are dropped, so that receivers who never collect cannot fill the memory. */
const MOST_PARKED_BYTES = 512 * 1024 * 1024;

const parked = new WeakMap<NatsConnection, Map<Subscription, number>>();

function room({ info }: NatsConnection): number {
  const most = info?.max_payload ?? 1024 * 1024;
  return Math.max(most - HEADER_ROOM, most >> 1);
}

/** Whether the bytes go in one message, with room for headers. */
export function fits(connection: NatsConnection, bytes: Uint8Array): boolean {
  return bytes.length <= room(connection);
}

/** What to send for these bytes. A parcel is collected once, by one receiver, so pack again for each attempt. */
export function pack(connection: NatsConnection, bytes: Uint8Array): Packed {
  if (fits(connection, bytes)) return { data: bytes };
  // The client library's inbox names count up, and a parcel's name is all that keeps others from collecting it.
  const inbox = `${NODE_INBOX}.${randomUUID()}`;
  const subscription = connection.subscribe(`${inbox}.parcel`, {
    callback(error, request) {
      if (error || !isInbox(request.reply)) return;
      const from = Number(request.string());
      const to = from + room(connection);
      request.respond(bytes.subarray(from, to));
      if (to >= bytes.length) subscription.unsubscribe();
    },
  });
  park(connection, subscription, bytes.length);
  const named = headers();
  named.set(PARCEL_HEADER, `${inbox} ${bytes.length}`);
  return { data: new Uint8Array(), headers: named };
}

function park(connection: NatsConnection, subscription: Subscription, size: number): void {
  const waiting = parked.get(connection) ?? new Map<Subscription, number>();
  parked.set(connection, waiting);
  let total = [...waiting.values()].reduce((sum, bytes) => sum + bytes, size);
  for (const [oldest, bytes] of waiting) {
    if (total <= MOST_PARKED_BYTES) break;
    oldest.unsubscribe();
    total -= bytes;
  }
  waiting.set(subscription, size);
  const expiry = setTimeout(() => subscription.unsubscribe(), LIFETIME).unref();
  void subscription.closed.then(() => {
    clearTimeout(expiry);
    waiting.delete(subscription);
  });
}

/** Resolves when every parcel parked so far is collected or has expired. Wait for it before closing a connection. */
export async function parcelsCollected(connection: NatsConnection): Promise<void> {
  await Promise.all([...(parked.get(connection)?.keys() ?? [])].map(({ closed }) => closed));
}

/** The bytes that a message stands for. It fails only with a `Refusal`. */
export async function unpack(connection: NatsConnection, message: Packed, mostBytes: number): Promise<Uint8Array> {
  const named = message.headers?.get(PARCEL_HEADER);
  const [, inbox, written] = /^(\S+) (\d{1,15})$/.exec(named ?? '') ?? [];
  if (named && !isInbox(inbox))
    throw new Refusal('invalid', `${PARCEL_HEADER} takes an inbox and a size in bytes, such as "_INBOX.a1 2000000".`);
  const size = named ? Number(written) : message.data.length;
  if (size > mostBytes) throw new Refusal('over_limit', `A request body has at most ${mostBytes} bytes.`);
  if (!named) return message.data;

  const parts: Uint8Array[] = [];
  const deadline = performance.now() + LIFETIME;
  for (let offset = 0; offset < size;) {
    const { data } = await connection
      .request(`${inbox}.parcel`, String(offset), { timeout: PART_TIMEOUT })
      .catch((cause: unknown) => {
        throw new Refusal('unavailable', 'The parcel could not be collected. Send it again.', undefined, { cause });
      });
    parts.push(data);
    offset += data.length;
    if (data.length === 0 || offset > size)
      throw new Refusal('invalid', `The parcel does not have the ${size} bytes that its header names.`);
    if (offset < size && performance.now() > deadline)
      throw new Refusal('unavailable', 'The parcel came too slowly. Send it again.');
  }
  return Buffer.concat(parts);
}
