import { once } from 'node:events';
import { realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { atEnd, scratchFolder } from './cleanup.js';
import { ROOT } from './cli.js';
import { call } from './mock-model.js';
import { serve } from './server.js';
import { eventually } from './waiting.js';

export const MODULES = realpathSync(join(ROOT, 'node_modules'));
export const UNRULY = join(ROOT, 'test/harness/unruly-mcp.mjs');
/** It has characters that JSON, URLs and HTML each write in their own way. */
export const PLANTED = 'planted+7Qz/"4f9c&1e7b2a=';

export function reference(name) {
  return join(MODULES, `@modelcontextprotocol/server-${name}/dist/index.js`);
}

/** An HTTP server on loopback. `answer` gets each request, with its body as text, and the response. */
export async function site(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    await answer(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  atEnd(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** The operator's file, as the variable that names it. */
export function operatorFile(content) {
  const file = join(scratchFolder(), 'connectors.json');
  writeFileSync(file, JSON.stringify(content));
  return { MUSTER_CONNECTORS: file };
}

/** Makes the call that the message spells out, and closes with its result. */
function behave({ step, wake }, { messages }) {
  return step === 0
    ? [call(...JSON.parse(wake.text))]
    : `= ${messages.findLast(({ role }) => role === 'tool').content[0].output.value}`;
}

/** Helpers for the team `lab` of any account. */
export function labOn(muster) {
  let threads = 0;
  const start = async (tool, args = {}, rest = {}) => {
    const text = JSON.stringify([tool, args]);
    const { chain } = await muster.call('message.post', { team: 'lab', text, thread: `t${++threads}`, ...rest });
    return async () => (await muster.call('chain.get', { team: 'lab', chain, wait: 60 })).result?.slice(2);
  };
  return {
    ...muster,
    start,
    /** What the model is told when it makes this call. */
    use: async (...args) => (await start(...args))(),
    gate: () => eventually(async () => (await muster.call('approval.list', {})).items[0]),
    /** Applies the team with one agent that has these tools, and gives the warnings. */
    equip: async (tools, rest) => (await muster.team('lab', [{ name: 'tech', tools }], rest)).warnings,
    trust: (name) => muster.call('tool.trust', { team: 'lab', name, trusted: true }),
  };
}

export async function lab(settings = {}) {
  return labOn(await serve({ behave, ...settings }));
}
