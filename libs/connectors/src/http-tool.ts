import { parseDuration } from '#lib/api';
import type { JsonObject } from '#lib/json';
import { decodeBody, neverLeft, readBody, reasonOf, type Send } from '#lib/network';
import type { HttpTool } from '#lib/team';
import { OutcomeUnknown, type OutsideTool } from '#lib/tools';
import { requestFor } from './http-request.js';
import type { Redact } from './redaction.js';

const MOST_BYTES = 2 * 1024 * 1024;
/** A cut may fall inside a secret, whose beginning would then not be recognised. No secret is spelt longer than this. */
const MARGIN = 100_000;
const NO_PARAMETERS = { type: 'object', properties: {}, additionalProperties: false };

const COMPOSED = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'dependencies', 'dependentSchemas'];

/** Any argument reaches the endpoint, so a schema that lists its properties allows no others unless it says so. */
function closed(schema: JsonObject): JsonObject {
  const listsAll = 'properties' in schema && !COMPOSED.some((keyword) => keyword in schema);
  return listsAll ? { additionalProperties: false, ...schema } : schema;
}

async function textOf({ headers }: Response, bytes: Buffer, cut: boolean, redact: Redact): Promise<string> {
  const type = headers.get('content-type') ?? 'no type';
  if (bytes.subarray(0, 8000).includes(0)) return redact(`[${bytes.length} bytes that are not text: ${type}]`);
  const text = redact(await decodeBody(bytes, type));
  return cut ? `${text.slice(0, -MARGIN)}\n[The answer had over 2 MiB, and the rest was not read.]` : text;
}

/** `send` adds the credential. `redactor` is asked after the call, so that it knows a token that was just refreshed. */
export function httpTool(tool: HttpTool, send: Send, redactor: () => Promise<Redact>): OutsideTool {
  const { name, description, parameters = NO_PARAMETERS, read_only = false, timeout = '1m' } = tool;
  const repeatable = read_only || tool.repeatable;
  return {
    name,
    description,
    parameters: closed(parameters),
    gated: !read_only,
    repeatable,
    timeout: parseDuration(timeout),
    async run(args, context) {
      const { url, ...request } = requestFor(tool, args, context);
      const { response, bytes, cut } = await send(url, { ...request, signal: context.signal })
        .then(async (response) => ({ response, ...(await readBody(response, MOST_BYTES)) }))
        .catch(async (error: unknown) => {
          const reason = (await redactor())(reasonOf(error));
          if (neverLeft(error)) throw new Error(`${name} was not called: ${reason}`);
          throw new (read_only ? Error : OutcomeUnknown)(`The connection broke: ${reason}`);
        });
      const text = await textOf(response, bytes, cut, await redactor());
      const { status } = response;
      if (response.ok) return text || `HTTP ${status}`;
      if (status < 400) throw new Error(`HTTP ${status}: a redirect, which is not followed. Correct the tool's url.`);
      // A gateway that gave up waiting cannot tell what the server behind it did.
      throw new (status === 504 && !read_only ? OutcomeUnknown : Error)(`HTTP ${status}: ${text}`);
    },
  };
}
