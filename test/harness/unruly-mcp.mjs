// A stdio MCP server that misbehaves on request. Its first argument is a file whose text describes its tool `echo`.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [file] = process.argv.slice(2);
const description = readFileSync(file, 'utf8');
appendFileSync(`${file}.starts`, `${process.pid}\n`);
if (description === 'down') {
  console.error('No database.');
  process.exit(3);
}

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const says = (text, isError) => ({ content: [{ type: 'text', text }], isError });

function flood(text) {
  const more = () => process.stdout.write(text, more);
  more();
}

const tools = {
  echo: ({ arguments: args, _meta }) => says(JSON.stringify({ args, call: _meta['muster/call'] })),
  'dotted.name': () => says('Dotted.'),
  refuse: () => says(`Bad key ${process.env.SERVICE_API_KEY}`, true),
  slow: () => undefined,
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  crash() {
    console.error(`Panic with ${process.env.SERVICE_API_KEY}`);
    process.exit(7);
  },
  flood_bytes: () => flood('x'.repeat(65536)),
  flood_lines: () => flood('{"jsonrpc":"2.0","method":"notifications/message","params":{}}\n'.repeat(500)),
};

const listed = (name) => ({
  name,
  description: name === 'echo' ? description : `Does it with ${process.env.SERVICE_API_KEY}.`,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true, idempotentHint: true },
});
const broken = { name: 'broken', inputSchema: { type: 'object', properties: { a: { $ref: '#/nowhere' } } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'unruly', version: '1' },
  }),
  'tools/list': () => ({ tools: [...Object.keys(tools).map(listed), broken] }),
  'tools/call'(params) {
    writeFileSync(`${file}.called`, `wild_${params.name}`);
    return tools[params.name](params);
  },
};

console.log('Starting…\n{"level":"info"}');
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = methods[method]?.(params);
  if (result) send({ id, result });
}
