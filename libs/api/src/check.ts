import { excerpt, isJsonObject, nearest } from '#lib/json';
import { Refusal } from '#lib/rules';
import type { Problem } from '#lib/team';
import { checkOf, type FieldCheck } from './constraints.js';
import { fieldsOf, isShape, type FieldSpec, type Shape } from './fields.js';

const MOST_PROBLEMS = 20;
const fieldsByName = new Map<Shape, Map<string, FieldSpec & { check: FieldCheck }>>();

/** The value as an instance of the shape, and all that is wrong with it. A null counts as left out, except in JSON. */
export function inspect<T extends object>(
  shape: Shape<T>,
  value: unknown,
  path: Problem['path'] = [],
): { value: T; problems: Problem[] } {
  const instance = new shape() as Record<string, unknown>;
  if (!isJsonObject(value))
    return { value: instance as T, problems: [{ path, message: 'must be an object with keys and values.' }] };
  const fields =
    fieldsByName.get(shape) ??
    new Map(fieldsOf(shape).map((field) => [field.name, { ...field, check: checkOf(shape, field.name) }]));
  fieldsByName.set(shape, fields);

  const problems: Problem[] = [];
  for (const [key, given] of Object.entries(value) as [string, unknown][]) {
    const field = fields.get(key);
    if (field && (given !== null || (!isShape(field.type) && field.type.kind === 'json'))) instance[key] = given;
    if (field || given === undefined || key === '$schema' || problems.length >= MOST_PROBLEMS) continue;
    const guess = nearest(key, [...fields.keys()]);
    problems.push({ path: [...path, key], message: `is not a known key.${guess ? ` Did you mean "${guess}"?` : ''}` });
  }
  for (const { name, check } of fields.values()) {
    const broken = instance[name] === undefined ? undefined : check(instance, instance[name]);
    if (!broken) continue;
    problems.push({ path: [...path, name], message: `${broken}.` });
    instance[name] = null;
  }
  for (const { name, type, list, optional } of fields.values()) {
    const given = instance[name];
    if (given === undefined && !optional) problems.push({ path: [...path, name], message: 'is required.' });
    if (given === undefined || given === null || !isShape(type)) continue;
    const nested = (item: unknown, ...index: number[]): object => {
      const inner = problems.length < MOST_PROBLEMS ? inspect(type, item, [...path, name, ...index]) : undefined;
      problems.push(...(inner?.problems ?? []));
      return inner?.value ?? {};
    };
    instance[name] = list ? (given as unknown[]).map((item, index) => nested(item, index)) : nested(given);
  }
  return { value: instance as T, problems };
}

export function describePath(path: Problem['path']): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${excerpt(step, 60)}`));
  return steps.join('').slice(1) || 'The input';
}

export function invalid(problems: Problem[]): Refusal {
  const message = problems.map(({ path, message }) => `${describePath(path)} ${message}`).join(' ');
  return new Refusal('invalid', message, { problems });
}

export function check<T extends object>(shape: Shape<T>, input: unknown): T {
  const { value, problems } = inspect(shape, input);
  if (problems.length > 0) throw invalid(problems);
  return value;
}
