import { localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type CallToolResult,
} from '@modelcontextprotocol/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '#lib/rules';
import { VERSION } from '../version.js';
import { toolsetFor, type McpCaller, type Toolset } from './toolsets.js';

const isLocalOrNoPage = localhostOriginValidation();

function resultOf(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text }], isError };
}

function serverFor(toolset: Toolset): Server {
  const { instructions } = toolset;
  const server = new Server({ name: 'muster', version: VERSION }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler('tools/list', async () => ({
    tools: await toolset.list().catch((error: Error) => {
      throw new ProtocolError(ProtocolErrorCode.InvalidRequest, error.message);
    }),
  }));
  server.setRequestHandler('tools/call', ({ params }) =>
    toolset.call(params.name, params.arguments ?? {}).then(
      ({ text, failed }) => resultOf(text, failed),
      (error: unknown) => {
        if (error instanceof Refusal) return resultOf(`${error.code}: ${error.message}`, true);
        throw error;
      },
    ),
  );
  return server;
}

/** There are no sessions: each request has a server of its own, so any node can take any of them. */
export async function serveMcp(caller: McpCaller, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const toolset = toolsetFor(caller, request.query as Record<string, unknown>);
  reply.hijack();
  if (!isLocalOrNoPage(request.raw, reply.raw)) return;
  const handler = createMcpHandler(() => serverFor(toolset));
  await toNodeHandler(handler)(request.raw, reply.raw, request.body).finally(() => handler.close());
}
