import type { JsonObject } from '#lib/json';
import { Field, flag, id, name, object, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { OfTeam, Page, PageRequest } from '../shapes.js';

const decision = oneOf(['allow', 'deny']);

export class ListApprovals extends PageRequest {
  @Optional(name, "Only this team's.") team?: string;
}

export class DecisionView {
  @Field(id) id!: number;
  @Field(decision) decision!: 'allow' | 'deny';
  @Field(text()) by!: string;
  @Optional(text()) reason?: string;
  @Optional(object, 'The arguments as they were edited.') arguments?: JsonObject;
}

export class ApprovalView {
  @Field(id) id!: number;
  @Field(text()) team!: string;
  @Field(text()) agent!: string;
  @Field(text()) tool!: string;
  @Field(object, 'Exactly what the tool will be called with.') arguments!: JsonObject;
  @Field(text()) thread!: string;
  @Field(id) chain!: number;
  @Field(time) requested_at!: string;
  @Field(time, 'When it lapses as a denial.') expires_at!: string;
  @Optional(text()) warning?: string;
  @Optional(DecisionView) decided?: DecisionView;
}

export class ApprovalPage extends Page {
  @Field([ApprovalView]) items!: ApprovalView[];
}

export class OfApproval extends OfTeam {
  @Field(id) id!: number;
}

export class DecideApproval extends OfApproval {
  @Field(decision) decision!: 'allow' | 'deny';
  @Optional(text({ max: 4000 }), 'The agent is told the reason for a denial.') reason?: string;
  @Optional(object, 'Allow the call with these arguments instead.') arguments?: JsonObject;
  @Optional(flag, 'For the tool of a service or an MCP server: allow it for good.') always?: boolean;
}

export const approvalOperations = {
  'approval.list': operation({
    summary: "List the account's open approval gates, oldest first.",
    http: 'GET /v1/approvals',
    role: 'viewer',
    scope: 'account',
    input: ListApprovals,
    output: ApprovalPage,
  }),
  'approval.get': operation({
    summary: 'Show a gate, open or decided.',
    http: 'GET /v1/teams/{team}/approvals/{id}',
    role: 'viewer',
    scope: 'team',
    input: OfApproval,
    output: ApprovalView,
  }),
  'approval.decide': operation({
    summary: 'Allow or deny the call that a gate holds. A gate is decided once.',
    http: 'POST /v1/teams/{team}/approvals/{id}',
    role: 'member',
    scope: 'team',
    input: DecideApproval,
    output: DecisionView,
  }),
};
