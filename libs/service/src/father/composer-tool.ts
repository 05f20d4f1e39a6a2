import {
  describePath,
  fieldsOf,
  inspect,
  invalid,
  objectSchema,
  type InputOf,
  type OperationName,
  type OutputOf,
  type Shape,
} from '#lib/api';
import type { Json, JsonObject } from '#lib/json';
import { COMPOSER, type Problem } from '#lib/team';
import type { OutsideTool } from '#lib/tools';
import type { Principal } from '../access/roles.js';
import { requestKey } from '../admission.js';
import type { Parts } from '../parts.js';

/** The account, as one call of Agent Father's reaches it. */
export interface Reach {
  read: <Name extends OperationName>(name: Name, input: InputOf<Name>) => Promise<OutputOf<Name>>;
  /** For the call's one change. It carries the call's key, so a call that is run again after a crash changes nothing. */
  change: Reach['read'];
}

interface ComposerTool<Arguments extends object> {
  name: string;
  description: string;
  input: Shape<Arguments>;
  /** Fields of `input` that a model is not told about. */
  hidden?: string[];
  /** Only a tool that changes nothing runs without a person's approval. */
  readOnly?: true;
  /** What is wrong with arguments of the right shape, as far as can be told without looking at the account. */
  problems?(args: Arguments): Problem[];
  /** Why the account, as it is now, would refuse the call. */
  obstacle?(args: Arguments, read: Reach['read']): Promise<string | undefined>;
  run(args: Arguments, reach: Reach): Promise<Json | object>;
}

const TIMEOUT = 120_000;
const LOOK_AHEAD = 5000;

/** Not an owner, so that nothing takes it for the operator. */
function principalOf(account: string): Principal {
  return { account, name: 'Agent Father', role: 'member' };
}

function schemaOf(shape: Shape, hidden: string[] = []): JsonObject {
  const fields = fieldsOf(shape).filter(({ name }) => !hidden.includes(name));
  return objectSchema(fields, (nested) => schemaOf(nested));
}

export function composerTool<Arguments extends object>(parts: Parts, tool: ComposerTool<Arguments>): OutsideTool {
  const { name, description, input, hidden, readOnly } = tool;
  const examine = (given: JsonObject): { value: Arguments; problems: Problem[] } => {
    const { value, problems } = inspect(input, given);
    return { value, problems: problems.length > 0 ? problems : (tool.problems?.(value) ?? []) };
  };
  const reader =
    (account: string, signal: AbortSignal): Reach['read'] =>
    (operation, input) =>
      parts.perform(operation, input, { principal: principalOf(account) }, signal);
  return {
    name,
    description,
    toolset: COMPOSER,
    repeatable: true,
    gated: !readOnly,
    timeout: TIMEOUT,
    parameters: schemaOf(input, hidden),
    problem(given) {
      const causes = examine(given).problems.map(({ path, message }) => `${describePath(path)} ${message}`);
      return causes.join(' ').replace(/\.$/, '') || undefined;
    },
    obstacle: async (given, account) =>
      tool.obstacle?.(examine(given).value, reader(account, AbortSignal.timeout(LOOK_AHEAD))),
    async run(given, { account, key, signal }) {
      // A person may have edited the arguments at the gate.
      const { value, problems } = examine(given);
      if (problems.length > 0) throw invalid(problems);
      const principal = principalOf(account);
      const request = requestKey(key, name, value);
      return (await tool.run(value, {
        read: reader(account, signal),
        change: (operation, input) => parts.perform(operation, input, { principal, request }),
      })) as Json;
    },
  };
}
