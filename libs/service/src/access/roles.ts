import type { Requirement, Role } from '#lib/api';
import { Refusal } from '#lib/rules';
import { fold } from '#lib/team';

/** The account that is made at the first start. Its owner is the installation's operator. */
export const FIRST_ACCOUNT = 'main';

/** Whom a token stands for. */
export interface Principal {
  account: string;
  name: string;
  role: Role;
  /** The token's ID. The operator's own token has none here, since it cannot be revoked. */
  id?: string;
  /** The one member that an `agent` token serves. */
  team?: string;
  agent?: string;
}

const ADMITTED: Record<Role, Role[]> = {
  owner: ['owner'],
  member: ['owner', 'member'],
  service: ['owner', 'member', 'service'],
  viewer: ['owner', 'member', 'service', 'viewer'],
  agent: ['owner', 'agent'],
};

/** Who the log says made a change. */
export function actorOf({ name }: Principal): string {
  return `user:${name}`;
}

export function isOperator({ account, role }: Principal): boolean {
  return account === FIRST_ACCOUNT && role === 'owner';
}

export function meets(principal: Principal, required: Requirement): boolean {
  return required === 'operator' ? isOperator(principal) : ADMITTED[required].includes(principal.role);
}

export function authorize(principal: Principal, operation: string, required: Requirement): void {
  if (meets(principal, required)) return;
  const roles =
    required === 'operator' ? "the operator's token" : `a token with the role ${ADMITTED[required].join(' or ')}`;
  throw new Refusal('forbidden', `${operation} needs ${roles}, and this one has the role ${principal.role}.`);
}

/** An `agent` token acts only as its own member. */
export function authorizeMember({ role, team, agent }: Principal, input: { team?: string; agent?: string }): void {
  if (
    role !== 'agent' ||
    (fold(input.team ?? '') === fold(team ?? '') && fold(input.agent ?? '') === fold(agent ?? ''))
  )
    return;
  throw new Refusal('forbidden', `This token serves only ${agent} in ${team}.`);
}
