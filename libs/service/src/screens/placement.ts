import { Refusal } from '#lib/rules';
import type { Sandbox } from '#lib/sandbox';
import { NEEDS_LINUX } from '#lib/screens';
import { screenSettingsOf } from '#lib/team';
import type { ToolScope } from '#lib/tools';
import { FIRST_ACCOUNT } from '../access/roles.js';

export function isOnHost({ member }: ToolScope, terminal: Sandbox): boolean {
  const { placement } = screenSettingsOf(member);
  return placement === 'gateway' || (placement === 'auto' && !terminal.confines);
}

/** Why the member's screen may not run where its settings put it. */
export function placementProblem(scope: ToolScope, terminal: Sandbox): string | undefined {
  if (process.platform !== 'linux') return NEEDS_LINUX;
  if (!isOnHost(scope, terminal))
    return terminal.confines
      ? undefined
      : 'The sandbox cannot hold a screen: with MUSTER_SANDBOX=host there is none. The operator can choose one, or set the placement to gateway.';
  // A desktop has a terminal and a browser, and nothing on the host could hold those to the address guard or a folder.
  if (scope.account === FIRST_ACCOUNT) return undefined;
  const way = terminal.confines ? 'Set the placement to auto.' : 'The operator can choose a sandbox in MUSTER_SANDBOX.';
  return `Only the operator's own account may have a screen or a browser on the server's host. ${way}`;
}

export function requirePlacement(scope: ToolScope, terminal: Sandbox): void {
  const problem = placementProblem(scope, terminal);
  if (problem) throw new Refusal('conflict', problem);
}
