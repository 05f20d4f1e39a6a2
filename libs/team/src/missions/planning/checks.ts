import { listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { fold } from '../../roster/names.js';
import type { Mission, TaskSpec } from '../mission.js';
import { LEAD } from '../vocabulary.js';
import { ownedPath } from '../work/ownership.js';
import { MOST_TASKS, type Model } from './schemas.js';

const MOST_IN_GROUP = 20;

export function refuse(problem: string): never {
  throw new Refusal('invalid', `${problem} Nothing was changed: put that right and call again.`);
}

/** These names become parts of files' names. */
export function requireNames(what: string, names: string[]): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(name) || Buffer.byteLength(name) > 100)
      refuse(`The ${what} ${JSON.stringify(name)} needs a short name of only letters, digits, ".", "_" and "-".`);
    if (seen.has(fold(name))) refuse(`The ${what} ${name} is there twice.`);
    seen.add(fold(name));
  }
}

export function requirePaths(paths: string[]): string[] {
  return paths.map((written) => {
    const path = ownedPath(written);
    if (/\*|(^|\/)\.{0,2}(\/|$)/.test(path))
      refuse(
        `${JSON.stringify(written)} must be a file or a folder within the repository, with no wildcard, such as src/api.`,
      );
    return path;
  });
}

export function checkModel({ style = [], contracts = [], decision_rights = [] }: Model, members: string[]): void {
  requireNames(
    'style rule',
    style.map(({ name }) => name),
  );
  requireNames(
    'contract',
    contracts.map(({ name }) => name),
  );
  const holders = [LEAD, ...members];
  for (const { holder } of decision_rights)
    if (!holders.map(fold).includes(fold(holder)))
      refuse(`${JSON.stringify(holder)} cannot hold a decision. Members: ${listed(holders)}.`);
}

/** Each node after all that it leads to. It refuses a circle. */
function ordered(starts: string[], next: (node: string) => string[]): string[] {
  const [done, path] = [new Set<string>(), new Set<string>()];
  const stack = [{ node: '', rest: starts.toReversed() }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const node = top.rest.pop();
    if (node === undefined) {
      stack.pop();
      if (path.delete(top.node)) done.add(top.node);
    } else if (path.has(node)) {
      const circle = [...[...path].slice([...path].indexOf(node)), node];
      refuse(`These would wait for each other: ${listed(circle)}. Let one of them rest on a contract instead.`);
    } else if (!done.has(node)) {
      path.add(node);
      stack.push({ node, rest: next(node).toReversed() });
    }
  }
  return [...done];
}

/** Checks new and changed tasks against those that stand, and gives them in an order in which they can be defined. */
export function checkTasks(m: Mission, specs: TaskSpec[], owners: string[], { contracts = [] }: Model): TaskSpec[] {
  requireNames(
    'task',
    specs.map(({ name }) => name),
  );
  const given = new Map(specs.map((spec) => [spec.name, spec]));
  const specOf = (name: string): TaskSpec | undefined => given.get(name) ?? m.named.get(name)?.spec;
  const fresh = new Set(contracts.map(({ name }) => name));
  const groups = new Map<string, Set<string>>();
  const groupOf = (group: string): Set<string> => {
    const standing = [...(m.groups.get(group) ?? [])].map(({ spec }) => spec.name).filter((name) => !given.has(name));
    if (!groups.has(group)) groups.set(group, new Set(standing));
    return groups.get(group) ?? new Set();
  };
  if (m.works.size + specs.filter(({ name }) => !m.named.has(name)).length > MOST_TASKS)
    refuse(`A mission has at most ${MOST_TASKS} tasks.`);

  for (const spec of specs) {
    const { name, owner, after = [], group, artifact } = spec;
    if (owner !== undefined && !owners.map(fold).includes(fold(owner)))
      refuse(`${name} cannot belong to ${JSON.stringify(owner)}. Contributors: ${listed(owners)}.`);
    const stranger = after.find((other) => !specOf(other));
    if (stranger !== undefined) refuse(`${name} comes after ${JSON.stringify(stranger)}, which is no task's name.`);
    const unknown = spec.contracts?.find((contract) => !fresh.has(contract) && !m.resting.has(contract));
    if (unknown !== undefined) refuse(`${name} rests on ${JSON.stringify(unknown)}, which is not in "contracts".`);
    if (artifact !== undefined) requireNames('artifact', [artifact]);
    if (group !== undefined && m.kind !== 'code') refuse(`${name} has a group, which is only for code.`);
    if (group !== undefined && groupOf(group).add(name).size > MOST_IN_GROUP)
      refuse(`A group has at most ${MOST_IN_GROUP} tasks.`);
    if (spec.files) given.set(name, { ...spec, files: requirePaths(spec.files) });
  }

  const relinked = specs
    .filter(
      ({ name, after, group }) => after !== m.named.get(name)?.spec.after || group !== m.named.get(name)?.spec.group,
    )
    .map(({ name }) => name);
  ordered(relinked, (name) => specOf(name)?.after ?? []);
  // A group is merged as one, so nothing outside it can stand between two of its tasks.
  const GROUP = 'the group ';
  const unitOf = (name: string): string => (specOf(name)?.group === undefined ? name : GROUP + specOf(name)?.group);
  ordered(relinked.map(unitOf), (unit) => {
    const names = unit.startsWith(GROUP) ? [...groupOf(unit.slice(GROUP.length))] : [unit];
    return names
      .flatMap((name) => specOf(name)?.after ?? [])
      .map(unitOf)
      .filter((other) => other !== unit);
  });
  const earlier = (name: string): string[] => given.get(name)?.after?.filter((other) => given.has(other)) ?? [];
  return ordered([...given.keys()], earlier).flatMap((name) => given.get(name) ?? []);
}
