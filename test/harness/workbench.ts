import { once } from 'node:events';
import { createServer } from 'node:http';
import { atEnd } from './cleanup.js';
import { call } from './mock-model.js';
import { serve } from './server.js';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

/** A PDF of one page with these words. With none, it is like a scan. */
export function pdf(words = '') {
  const drawing = words && `BT /F1 12 Tf 20 100 Td (${words}) Tj ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ].map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`);
  return Buffer.from(`%PDF-1.4\n${objects.join('')}trailer\n<< /Root 1 0 R >>\n%%EOF\n`);
}

/** A web server on loopback, which notes the paths that it is asked for. */
export async function site(answer = (_, response) => response.end('hello'), address = '127.0.0.1') {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    answer(request, response);
  });
  await once(server.listen(0, address), 'listening');
  atEnd(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { asked, port, host: `${address}:${port}`, url: `http://${address}:${port}` };
}

/** A model that makes the call which its message holds, and closes with the result. */
export function obedient({ step, wake }, { messages }) {
  if (step === 0) return [call(...JSON.parse(wake.text))];
  return JSON.stringify(messages.findLast(({ role }) => role === 'tool').content[0].output);
}

export const WORKER = { name: 'worker', tools: ['terminal', 'files', 'web', 'skills'] };

/** A server with the team `shop`. `use` has its agent call a tool, and gives what the model was told. */
export async function workbench({ file, ...settings } = {}) {
  const muster = await serve({ behave: obedient, ...settings });
  const { warnings } = await muster.team('shop', [WORKER], file);
  let threads = 0;
  async function use(tool, args, team = 'shop') {
    const { result } = await muster.run(team, JSON.stringify([tool, args]), { to: 'worker', thread: `t${threads++}` });
    const { type, value } = JSON.parse(result);
    return type === 'text' ? value : `ERROR ${value}`;
  }
  return { ...muster, warnings, use, sh: (command, team) => use('terminal', { command }, team) };
}
