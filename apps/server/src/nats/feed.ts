import { headers, type NatsConnection } from 'nats';
import type { StreamRef } from '#lib/log';
import { fits } from '#lib/nats';
import type { LogEvent } from '#lib/rules';
import { eventView, type Muster } from '#lib/service';

/** The event as the API gives it, with the attributes that make it a CloudEvent. One that is too large loses its data. */
function cloudEvent(connection: NatsConnection, { id, account }: StreamRef, event: LogEvent): Uint8Array {
  const source = `/accounts/${account}/teams/${id}`;
  const { data, ...attributes } = { specversion: '1.0', id: `${id}-${event.seq}`, source, ...eventView(event) };
  const whole = Buffer.from(JSON.stringify({ ...attributes, datacontenttype: 'application/json', data }));
  return fits(connection, whole) ? whole : Buffer.from(JSON.stringify({ ...attributes, truncated: true }));
}

/** Publishes the events of this node's teams as they become durable, until the function that it gives is called. */
export function publishFeed(connection: NatsConnection, { parts }: Muster): () => void {
  const structured = headers();
  structured.set('Content-Type', 'application/cloudevents+json');
  return parts.runtime.subscribe((stream, events) => {
    if (stream.kind !== 'team') return;
    try {
      for (const event of events) {
        const subject = `muster.events.${stream.account}.${stream.id}.${event.type}`;
        connection.publish(subject, cloudEvent(connection, stream, event), { headers: structured });
      }
    } catch (error) {
      // The feed promises no delivery, and the team must not suffer for it.
      parts.logger.warn({ err: error, stream: stream.id }, 'Events were left out of the NATS feed.');
    }
  });
}
