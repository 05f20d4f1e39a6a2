import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { auditProcessAtEnd } from './audit.js';
import { atEnd } from './cleanup.js';
import { mockModel } from './mock-model.js';
import { launch } from './programs.js';
import { driverFor } from './server.js';
import { eventually } from './waiting.js';

export const TOKEN = 'a-token-for-these-tests';
export const SECRET = 'a-secret-for-these-tests';

/** The model and the e-mail service of nodes in other processes. It outlives them, and so knows all that they asked. */
export async function startOutside(behave, onEmail = () => 'Sent.') {
  const model = mockModel(behave).provider('model');
  const [asked, emails] = [[], []];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    const isModel = request.url === '/model';
    (isModel ? asked : emails).push(body);
    response.end(JSON.stringify(await (isModel ? model.answer({ situation: body }) : onEmail(body))));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked, emails };
}

/** A built server in a process of its own, with only the given environment. */
export async function startNode(outside, env) {
  const script = fileURLToPath(new URL('node.mjs', import.meta.url));
  const all = { MUSTER_PORT: '0', MUSTER_TOKEN: TOKEN, MUSTER_SECRET: SECRET, TEST_OUTSIDE_URL: outside.url, ...env };
  auditProcessAtEnd(all);
  const node = launch(process.execPath, [script], { env: all });
  const started = await eventually(() => /listening (\S+)/.exec(node.output()) ?? node.child.exitCode !== null);
  if (started === true) throw new Error(node.output());
  return { ...node, ...driverFor({ url: started[1], token: TOKEN }) };
}
