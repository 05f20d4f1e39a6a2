import { isJsonObject, listed, schemaProblem, type JsonObject } from '#lib/json';
import {
  HTTP_METHODS,
  METADATA,
  placeholdersIn,
  type ConnectorSettings,
  type HttpTool,
  type McpServer,
  type Problem,
} from '#lib/team';
import { RESERVED_NAMES } from '#lib/tools';
import { duration, Field, flag, matching, object, oneOf, Optional, parseDuration, text } from '../fields.js';

export const credentialName = matching(/^[\w-]{1,64}$/, 'must have 1 to 64 letters, digits, "_" or "-"');
const url = text({ min: 1, max: 2000 });
const texts = { ...object, schema: { type: 'object', additionalProperties: { type: 'string' } } };
const CREDENTIAL = 'The name of a stored credential that is meant for this URL.';

export class McpServerFile {
  @Field(
    matching(/^[a-zA-Z][\w-]{0,31}$/, 'must be a letter and up to 31 more letters, digits, "_" or "-"'),
    'Its tools are named with this, "_" and their own name.',
  )
  name!: string;
  @Optional(url, 'For streamable HTTP.') url?: string;
  @Optional(texts, 'Sent with each request. Never a secret.') headers?: Record<string, string>;
  @Optional(credentialName, CREDENTIAL) credential?: string;
  @Optional(text({ min: 1, max: 2000 }), 'For stdio: the program, which runs in the sandbox.') command?: string;
  @Optional([text({ max: 20_000 })], '{{workspace}} and {{home}} stand for those folders.') args?: string[];
  @Optional(texts, 'Its variables. Never a secret.') env?: Record<string, string>;
  @Optional(texts, 'Variables, each with the name of the stored credential that it is set to.')
  credentials?: Record<string, string>;
  @Optional([text({ min: 1, max: 260 })], 'The hosts that the program may reach. Default: none.') hosts?: string[];
  @Optional(duration, 'How long a call may take. Default 5m.') timeout?: string | number;
}

export class HttpToolFile {
  @Field(
    matching(/^[a-zA-Z_][\w-]{0,63}$/, 'must be a letter and up to 63 more letters, digits, "_" or "-"'),
    'What an agent lists in its tools. Not the name of a built-in tool or toolset.',
  )
  name!: string;
  @Field(text({ min: 1, max: 4000 }), 'What the model is told about it.') description!: string;
  @Optional(oneOf(HTTP_METHODS), 'Default GET.') method?: HttpTool['method'];
  @Field(url, 'In its path and query, {{name}} stands for an argument and {{metadata.name}} for metadata.')
  url!: string;
  @Optional(object, 'A JSON Schema for an object. What fills no placeholder goes in the query or the body.')
  parameters?: JsonObject;
  @Optional(texts, 'Sent with each request, with placeholders as in the URL. Never a secret.')
  headers?: Record<string, string>;
  @Optional(credentialName, CREDENTIAL) credential?: string;
  @Optional(flag, 'It changes nothing, so it is safe to repeat and needs no approval. Any other waits for one.')
  read_only?: boolean;
  @Optional(flag, 'It honours Idempotency-Key, so it is safe to repeat.') repeatable?: boolean;
  @Optional(duration, 'How long a call may take. Default 1m.') timeout?: string | number;
}

const MOST = { mcp: 20, http: 200 };

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,100}$/;
/** These say where a request goes, where it ends or who made it. */
export const OWN_HEADERS =
  /^(host|connection|keep-alive|upgrade|expect|te|content-length|transfer-encoding|idempotency-key|(muster|mcp)-.*)$/i;
export const SECRET_NAME =
  /(^|[_-])(authorization|cookie|(api|access|secret|private|service)[_-]?key|token|secret|password)$/i;
const LOGGED = 'looks like a secret, and a team file is logged. Store it with: muster credential set';

type Report = (path: Problem['path'], message: string) => void;

/** `logged` is false for the operator's file, which may hold secrets. */
export function connectorProblems({ settings }: { settings: ConnectorSettings }, logged = true): Problem[] {
  const problems: Problem[] = [];
  const names = new Set<string>();
  for (const kind of ['mcp', 'http'] as const) {
    const entries: (McpServer | HttpTool)[] = settings[kind] ?? [];
    if (entries.length > MOST[kind]) return [{ path: [kind], message: `has more than ${MOST[kind]} entries.` }];
    for (const [index, entry] of entries.entries()) {
      const report: Report = (path, message) => problems.push({ path: [kind, index, ...path], message: `${message}.` });
      const { name, timeout } = entry;
      if (RESERVED_NAMES.includes(name))
        report(['name'], `"${name}" is a built-in tool or toolset. Choose another name`);
      if (names.has(name)) report(['name'], `"${name}" is the name of an earlier MCP server or HTTP tool`);
      names.add(name);
      if (timeout !== undefined && parseDuration(timeout) === 0) report(['timeout'], 'must be more than 0');
      checkAddress(entry, logged, report);
      if (kind === 'mcp') checkServer(entry, logged, report);
      else checkTool(entry as HttpTool, report);
    }
  }
  return problems;
}

/** A problem never quotes a value, which may be a secret in the wrong place. */
function checkAddress({ url, headers = {} }: McpServer | HttpTool, logged: boolean, report: Report): void {
  const isSecret = (name: string, value: string): boolean =>
    logged && SECRET_NAME.test(name) && placeholdersIn(value).length === 0;
  for (const [name, value] of Object.entries(headers)) {
    const path = ['headers', name];
    if (!HEADER_NAME.test(name)) report(path, 'cannot be the name of a header');
    else if (OWN_HEADERS.test(name)) report(path, 'is set by Muster');
    else if (typeof value !== 'string' || !/^[ -~]*$/.test(value)) report(path, 'must be one line of ASCII, in quotes');
    else if (isSecret(name, value)) report(path, LOGGED);
  }
  if (url === undefined) return;
  const authority = /^https?:\/\/([^/?#\\\s]+)(?:[/?][^#\\\p{Cc}]*)?$/iu.exec(url)?.[1];
  if (authority?.includes('{')) return report(['url'], 'can have placeholders only in its path and query');
  if (!authority || !URL.canParse(url)) return report(['url'], 'must begin with http:// or https://, and have no #');
  if (authority.includes('@') || [...new URL(url).searchParams].some(([name, value]) => isSecret(name, value)))
    report(['url'], `has a part that ${LOGGED}`);
}

function checkTool({ url, headers = {}, parameters = { type: 'object' } }: HttpTool, report: Report): void {
  const problem = parameters.type === 'object' ? schemaProblem(parameters) : 'it needs "type": "object"';
  if (problem) return report(['parameters'], `is not a usable JSON Schema: ${problem}`);
  const { required, properties } = parameters;
  const given = Object.keys(isJsonObject(properties) ? properties : {});
  const always = given.filter((name) => Array.isArray(required) && required.includes(name));
  const check = (path: string[], template: string): void => {
    for (const name of placeholdersIn(template))
      if (!name.startsWith(METADATA) && !always.includes(name))
        report(path, `has {{${name}}}, which is not a required parameter. Required: ${listed(always)}`);
  };
  check(['url'], url);
  for (const [name, value] of Object.entries(headers)) check(['headers', name], String(value));
}

function checkServer(server: McpServer, logged: boolean, report: Report): void {
  const { url, command, args = [], env = {}, credentials = {} } = server;
  if ((url === undefined) === (command === undefined)) return report([], 'must have either a url or a command');
  const foreign = url ? (['args', 'env', 'credentials', 'hosts'] as const) : (['headers', 'credential'] as const);
  for (const key of foreign) if (server[key]) report([key], `is only for a server with a ${url ? 'command' : 'url'}`);
  for (const [key, variables] of Object.entries({ env, credentials })) {
    for (const [name, value] of Object.entries(variables)) {
      if (!/^[a-z_]\w*$/i.test(name)) report([key, name], 'cannot be the name of a variable');
      else if (typeof value !== 'string') report([key, name], 'must be text, in quotes');
      else if (key === 'env' && logged && SECRET_NAME.test(name)) report([key, name], LOGGED);
      else if (key === 'credentials' && !/^[\w-]{1,64}$/.test(value)) report([key, name], 'must name a credential');
    }
  }
  const words = [command ?? '', ...args, ...Object.values(env).map(String)];
  if (words.some((word) => word.includes('\0'))) report([], 'has a NUL character, which no program can be given');
  if (Object.keys(credentials).length > 0 && words.flatMap(placeholdersIn).includes('workspace'))
    report(['credentials'], 'keep a server from {{workspace}}, where an agent could leave code for it to run');
}
