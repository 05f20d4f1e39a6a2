import type { Shape } from './fields.js';

export const ROLES = ['owner', 'member', 'service', 'viewer', 'agent'] as const;
export type Role = (typeof ROLES)[number];

/** `operator` is the owner of the first account. `agent` is a remote member's token, or the owner's. */
export type Requirement = Role | 'operator';

export interface Operation<Input extends object = object, Output extends object = object> {
  summary: string;
  /** The method and the path. Fields that are not in the path go in the query of a GET or DELETE, else in the body. */
  http: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /v1/${string}`;
  /** The weakest role that may call it. */
  role: Requirement;
  /** `team`: it runs on the node that hosts the team that its input names. `account`: it runs on any node. */
  scope: 'team' | 'account';
  input: Shape<Input>;
  output: Shape<Output>;
}

export function operation<Input extends object, Output extends object, const Scope extends Operation['scope']>(
  definition: Operation<Input, Output> & { scope: Scope },
): Operation<Input, Output> & { scope: Scope } {
  return definition;
}

export function isChange({ http }: Operation): boolean {
  return !http.startsWith('GET');
}
