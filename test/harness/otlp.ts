import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import protobuf from 'protobufjs';
import { atEnd } from './cleanup.js';

/** The fields of OTLP that the tests look at. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Value { oneof value { string text = 1; bool flag = 2; int64 whole = 3; double real = 4; } }
  message Attribute { string key = 1; Value value = 2; }
  message Resource { repeated Attribute attributes = 1; }
  message Status { string message = 2; int32 code = 3; }
  message Span {
    bytes trace = 1; bytes id = 2; bytes parent = 4; string name = 5; fixed64 from = 7; fixed64 to = 8;
    repeated Attribute attributes = 9; Status status = 15;
  }
  message ScopeSpans { repeated Span spans = 2; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopes = 2; }
  message Traces { repeated ResourceSpans resources = 1; }
  message Metric { string name = 1; }
  message ScopeMetrics { repeated Metric metrics = 2; }
  message ResourceMetrics { repeated ScopeMetrics scopes = 2; }
  message Metrics { repeated ResourceMetrics resources = 1; }
`);

function decode(name, body) {
  const type = root.lookupType(name);
  return type.toObject(type.decode(body), { longs: Number, arrays: true }).resources;
}

const hex = (bytes = []) => Buffer.from(bytes).toString('hex');
const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

function spansIn(body) {
  return decode('Traces', body).flatMap(({ resource, scopes }) =>
    scopes
      .flatMap(({ spans }) => spans)
      .map((span) => ({
        ...span,
        trace: hex(span.trace),
        id: hex(span.id),
        parent: hex(span.parent),
        failed: span.status?.code === 2,
        attributes: plain(span.attributes),
        resource: plain(resource.attributes),
      })),
  );
}

/** An OTLP receiver on loopback. `env` points a server at it, and `status` is what it answers. */
export async function otlpReceiver() {
  const receiver = {
    status: 200,
    requests: [],
    spans: [],
    metrics: [],
    spansOf: (trace) => receiver.spans.filter((span) => span.trace === trace),
    everything: () => receiver.requests.map(({ body }) => body).join(),
  };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    receiver.requests.push({ headers: request.headers, body });
    if (request.url === '/v1/traces') receiver.spans.push(...spansIn(body));
    if (request.url === '/v1/metrics') {
      const scopes = decode('Metrics', body).flatMap((resource) => resource.scopes);
      receiver.metrics.push(...scopes.flatMap(({ metrics }) => metrics.map(({ name }) => name)));
    }
    response.writeHead(receiver.status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close().closeAllConnections());
  receiver.env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` };
  return receiver;
}

/** The spans below `parent` as indented lines, in the order of the log. */
export function outline(spans, parent = '') {
  const place = ({ attributes }) => attributes['muster.seq'] ?? 0;
  return spans
    .filter((span) => span.parent === parent)
    .sort((a, b) => place(a) - place(b))
    .flatMap(({ name, id, failed, attributes }) => [
      failed ? `${name} (${attributes['error.type']})` : name,
      ...outline(spans, id).map((line) => `  ${line}`),
    ]);
}
