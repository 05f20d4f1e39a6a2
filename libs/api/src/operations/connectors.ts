import { Field, flag, integer, matching, name, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, Nothing, OfTeam } from '../shapes.js';
import { credentialName, HEADER_NAME } from '../team-file/connectors.js';

const secret = text({ min: 1, max: 8000 });
const word = matching(HEADER_NAME, 'must be one word of ASCII');
const STORED = 'Stored encrypted, and never shown again.';
const WHOSE = "The agent whose own it is. Left out: the account's.";
const ITS_TEAM = "That agent's team. Default: default.";

export class OfCredential {
  @Field(credentialName, 'What team files call it.') name!: string;
}

export class SetCredential extends OfCredential {
  @Field(secret, STORED) secret!: string;
  @Optional([text({ min: 1, max: 2000 })], 'The hosts, or beginnings of URLs, that it may be sent to.') urls?: string[];
  @Optional(word, 'The header that it is sent in. Default Authorization.') header?: string;
  @Optional(word, 'What precedes it there. Default: Bearer in Authorization, else nothing.') scheme?: string;
  @Optional(word, 'A query parameter, in place of a header.') query?: string;
}

export class CredentialLine extends OfCredential {
  @Field([text()]) urls!: string[];
  @Field([text()], 'The stdio servers that it was granted to, as team/server.') servers!: string[];
  @Optional(text()) header?: string;
  @Optional(text()) scheme?: string;
  @Optional(text()) query?: string;
  @Optional(text(), 'For a login: its OAuth client.') client?: string;
  @Optional(text(), 'Why it cannot be used.') problem?: string;
}

export class CredentialList {
  @Field([CredentialLine]) items!: CredentialLine[];
}

export class GrantCredentials extends OfTeam {
  @Field(name, "The stdio server's name.") server!: string;
  @Field(flag, 'False takes the grant back.') granted!: boolean;
}

export class GrantView {
  @Field([text()]) credentials!: string[];
  @Field([text()], 'The program that gets them, and its arguments.') command!: string[];
  @Field([text()], 'Where it can send them.') hosts!: string[];
  @Field([text()], 'What in the team cannot work yet, and why.') warnings!: string[];
}

export class OfAuth {
  @Field(credentialName, "The provider's name.") provider!: string;
  @Optional(name, WHOSE) agent?: string;
  @Optional(name, ITS_TEAM) team?: string;
}

export class AddAuth extends OfAuth {
  @Field(secret, STORED) key!: string;
}

export class AuthLine extends OfAuth {
  @Optional(text(), 'For a login: its OAuth client.') client?: string;
  @Optional(text(), 'Why it cannot be used.') problem?: string;
}

export class AuthList {
  @Field([AuthLine]) items!: AuthLine[];
}

export class GetAuth extends OfTeam {
  @Field(name) agent!: string;
}

export class AgentAuth {
  @Field(text()) agent!: string;
  @Field(text(), 'What its own keys are held under. It stays the same when the agent moves.') identity!: string;
  @Field(flag, "Whether it uses the account's keys and logins where it has none.") account_keys!: boolean;
  @Field([text()], 'The providers for which it has its own.') own!: string[];
}

export class StartLogin {
  @Optional(credentialName, 'The provider whose models it is for. Give this or `credential`.') provider?: string;
  @Optional(credentialName, 'The name under which tools can use it.') credential?: string;
  @Optional(credentialName, "The operator's OAuth client. Default: the one of that same name.") client?: string;
  @Optional(name, WHOSE) agent?: string;
  @Optional(name, ITS_TEAM) team?: string;
  @Optional(text({ min: 1, max: 2000 }), 'For PKCE: where the browser returns to. Left out: a device code.')
  redirect_uri?: string;
}

export class StartedLogin {
  @Field(text(), 'For login.finish.') login!: string;
  @Field(text(), 'The page for the person to open.') url!: string;
  @Optional(text(), 'The device code that they enter or confirm there.') user_code?: string;
  @Optional(integer(), 'Seconds to wait between calls of login.finish.') interval?: number;
  @Field(time) expires_at!: string;
}

export class FinishLogin {
  @Field(text({ min: 1, max: 20_000 })) login!: string;
  @Optional(text({ min: 1, max: 20_000 }), 'For PKCE: the whole URL that the browser came back with.')
  redirected_to?: string;
}

export class LoginStatus {
  @Field(oneOf(['done', 'pending', 'slow_down']), 'On slow_down, add 5 seconds to the interval.')
  status!: 'done' | 'pending' | 'slow_down';
}

const owner = { role: 'owner', scope: 'account' } as const;
const viewer = { role: 'viewer', scope: 'account', input: Nothing } as const;

export const connectorOperations = {
  'credential.set': operation({
    ...owner,
    summary: 'Store a secret for HTTP tools and MCP servers. Given alone, it replaces the old one on the same terms.',
    http: 'PUT /v1/credentials/{name}',
    input: SetCredential,
    output: CredentialLine,
  }),
  'credential.list': operation({
    ...viewer,
    summary: 'List the credentials and where each may go, without their secrets.',
    http: 'GET /v1/credentials',
    output: CredentialList,
  }),
  'credential.remove': operation({
    ...owner,
    summary: 'Remove a credential.',
    http: 'DELETE /v1/credentials/{name}',
    input: OfCredential,
    output: Done,
  }),
  'credential.grant': operation({
    summary: 'Let a stdio server, exactly as it is now declared, have the credentials that it names.',
    http: 'PUT /v1/teams/{team}/mcp/{server}/grant',
    role: 'owner',
    scope: 'team',
    input: GrantCredentials,
    output: GrantView,
  }),
  'auth.add': operation({
    ...owner,
    summary: "Store a provider's API key for the account, or for one agent.",
    http: 'PUT /v1/auth/{provider}',
    input: AddAuth,
    output: Done,
  }),
  'auth.list': operation({
    ...viewer,
    summary: "List the account's and its agents' keys and logins for providers, without their secrets.",
    http: 'GET /v1/auth',
    output: AuthList,
  }),
  'auth.get': operation({
    summary: 'Show whose keys an agent uses.',
    http: 'GET /v1/teams/{team}/agents/{agent}/auth',
    role: 'viewer',
    scope: 'team',
    input: GetAuth,
    output: AgentAuth,
  }),
  'auth.remove': operation({
    ...owner,
    summary: "Remove the account's or an agent's key or login for a provider.",
    http: 'DELETE /v1/auth/{provider}',
    input: OfAuth,
    output: Done,
  }),
  'login.start': operation({
    ...owner,
    summary: 'Begin an OAuth login, by device code or PKCE.',
    http: 'POST /v1/logins',
    input: StartLogin,
    output: StartedLogin,
  }),
  'login.finish': operation({
    ...owner,
    summary: 'Store the login, if the person has agreed by now.',
    http: 'POST /v1/logins/finish',
    input: FinishLogin,
    output: LoginStatus,
  }),
};
