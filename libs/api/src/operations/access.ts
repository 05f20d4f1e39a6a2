import { Field, flag, label, name, oneOf, Optional, text, time } from '../fields.js';
import { operation, ROLES, type Role } from '../operation.js';
import { Done, Page, PageRequest } from '../shapes.js';

export const OTHER_ACCOUNT = "Another account's name, for the operator alone.";

export class CreateToken {
  @Field(label, 'Who or what it is for. The log shows it as `user:NAME`.') name!: string;
  @Field(oneOf(ROLES)) role!: Role;
  @Optional(name, 'For the role `agent`: the team of the member that it serves.') team?: string;
  @Optional(name, 'For the role `agent`: that member.') agent?: string;
  @Optional(label, OTHER_ACCOUNT) account?: string;
}

export class TokenLine {
  @Field(text()) id!: string;
  @Field(text()) name!: string;
  @Field(oneOf(ROLES)) role!: Role;
  @Optional(text()) team?: string;
  @Optional(text()) agent?: string;
  @Field(time) created_at!: string;
}

export class NewToken extends TokenLine {
  @Field(text(), 'Shown only now: the server keeps just its hash.') token!: string;
}

export class TokenPage extends Page {
  @Field([TokenLine]) items!: TokenLine[];
}

export class OfToken {
  @Field(label) id!: string;
}

export class WhoAmI {}

export class Bearer {
  @Field(text()) name!: string;
  @Field(oneOf(ROLES)) role!: Role;
  @Field(text(), "The account's ID.") account!: string;
  @Field(flag, 'Whether it runs the installation.') operator!: boolean;
}

export class CreateAccount {
  @Field(label) name!: string;
}

export class AccountLine {
  @Field(text()) id!: string;
  @Field(text()) name!: string;
  @Field(time) created_at!: string;
}

export class NewAccount extends AccountLine {
  @Field(text(), "Its owner's token, shown only now.") token!: string;
}

export class AccountPage extends Page {
  @Field([AccountLine]) items!: AccountLine[];
}

export const accessOperations = {
  'token.create': operation({
    summary: 'Make a token with a role.',
    http: 'POST /v1/tokens',
    role: 'owner',
    scope: 'account',
    input: CreateToken,
    output: NewToken,
  }),
  'token.list': operation({
    summary: "List the account's tokens that are not revoked.",
    http: 'GET /v1/tokens',
    role: 'owner',
    scope: 'account',
    input: PageRequest,
    output: TokenPage,
  }),
  'token.self': operation({
    summary: 'Say whom the token of this request stands for.',
    http: 'GET /v1/tokens/self',
    role: 'viewer',
    scope: 'account',
    input: WhoAmI,
    output: Bearer,
  }),
  'token.revoke': operation({
    summary: 'Revoke a token. Every node refuses it within a second.',
    http: 'DELETE /v1/tokens/{id}',
    role: 'owner',
    scope: 'account',
    input: OfToken,
    output: Done,
  }),
  'account.create': operation({
    summary: 'Make an account, with its default team and an owner token.',
    http: 'POST /v1/accounts',
    role: 'operator',
    scope: 'account',
    input: CreateAccount,
    output: NewAccount,
  }),
  'account.list': operation({
    summary: "List the installation's accounts.",
    http: 'GET /v1/accounts',
    role: 'operator',
    scope: 'account',
    input: PageRequest,
    output: AccountPage,
  }),
};
