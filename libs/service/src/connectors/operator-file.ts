import { dirname, resolve } from 'node:path';
import { connectorProblems, credentialName, fields, inspect, invalid, McpServerFile } from '#lib/api';
import { prefixFrom } from '#lib/connectors';
import { readJsonFile, SettingError, type Environment } from '#lib/settings';
import type { Problem } from '#lib/team';

const { Field, Optional, flag, matching, object, text } = fields;
const VARIABLE = 'MUSTER_CONNECTORS';
const url = matching(
  /^(https:\/\/\S+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]\S*)?)$/,
  'must be an https:// URL',
);

export class OperatorServer extends McpServerFile {
  /** Every account may use it, and not only the operator's. */
  @Optional(flag) shared?: boolean;
}

export class OAuthClient {
  @Field(credentialName) name!: string;
  @Field(url) issuer!: string;
  @Field(text({ min: 1 })) client_id!: string;
  @Optional(text({ min: 1 })) client_secret?: string;
  @Optional(text({ min: 1 })) scope?: string;
  /** Where its tokens may be sent. */
  @Field([text({ min: 1 })]) urls!: string[];
  /** Further parameters of the authorization request. */
  @Optional(object) parameters?: Record<string, string>;
  /** With this the issuer is not asked for its endpoints. */
  @Optional(url) token_endpoint?: string;
  @Optional(url) authorization_endpoint?: string;
  @Optional(url) device_authorization_endpoint?: string;
}

class OperatorFile {
  @Optional([OperatorServer]) mcp?: OperatorServer[];
  @Optional([OAuthClient]) oauth?: OAuthClient[];
}

function problemsIn(file: OperatorFile): Problem[] {
  const badUrls = (file.oauth ?? []).flatMap(({ urls }, index) =>
    urls.length > 0 && urls.every(prefixFrom)
      ? []
      : { path: ['oauth', index, 'urls'], message: 'must list hosts or beginnings of URLs.' },
  );
  return [...connectorProblems({ settings: file }, false), ...badUrls];
}

/** The MCP servers and OAuth clients that the operator has configured, and the folder in which those servers start. */
export function readOperatorFile(env: Environment): Required<OperatorFile> & { folder: string } {
  const path = env[VARIABLE];
  if (!path) return { mcp: [], oauth: [], folder: '/' };
  const { value, problems } = inspect(OperatorFile, readJsonFile(VARIABLE, path));
  if (problems.length === 0) problems.push(...problemsIn(value));
  if (problems.length > 0) throw new SettingError(`${path} (${VARIABLE}): ${invalid(problems).message}`);
  return { mcp: value.mcp ?? [], oauth: value.oauth ?? [], folder: dirname(resolve(path)) };
}
