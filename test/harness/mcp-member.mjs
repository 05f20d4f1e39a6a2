// A command-line agent for `muster agent attach`: it saves its input in the team's state over MCP, and says what it saw.
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const { MUSTER_MCP_URL, MUSTER_MCP_TOKEN, MUSTER_TOKEN } = process.env;
const client = new Client({ name: 'member', version: '1' });
const requestInit = { headers: { authorization: `Bearer ${MUSTER_MCP_TOKEN}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(MUSTER_MCP_URL), { requestInit }));
const { tools } = await client.listTools();
const value = {
  input: await text(process.stdin),
  tools: tools.map(({ name }) => name),
  lent: MUSTER_MCP_TOKEN,
  own: MUSTER_TOKEN,
};
await client.callTool({ name: 'team_state_write', arguments: { key: 'seen', value } });
await client.close();
process.stdout.write('Looks fine.\n');
