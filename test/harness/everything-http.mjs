// The reference server over streamable HTTP. Its own launcher would listen on every interface.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer as everything } from '@modelcontextprotocol/server-everything/dist/server/index.js';

const sessions = new Map();

async function newSession() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await everything().server.connect(transport);
  return transport;
}

createServer(async (request, response) => {
  if (request.url === '/forget') return response.end(sessions.clear());
  const id = request.headers['mcp-session-id'];
  const transport = id ? sessions.get(id) : await newSession();
  if (transport) await transport.handleRequest(request, response);
  else response.writeHead(404).end();
}).listen(0, '127.0.0.1', function () {
  console.log(`http://127.0.0.1:${this.address().port}`);
});
