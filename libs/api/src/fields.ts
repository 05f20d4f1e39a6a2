import * as validator from 'class-validator';
import ms, { type StringValue } from 'ms';
import { isJsonObject, unstorable, type JsonObject } from '#lib/json';

/** A class whose fields carry `@Field` or `@Optional`. */
export type Shape<T extends object = object> = new () => T;

type Constraint = (options: validator.ValidationOptions) => PropertyDecorator;

/** A value that has no fields of its own. `json` is any JSON value, and `object` any JSON object. */
export interface Scalar {
  kind: 'string' | 'integer' | 'number' | 'boolean' | 'json' | 'object';
  schema: JsonObject;
  constraints: Constraint[];
}

export interface FieldSpec {
  name: string;
  type: Scalar | Shape;
  list: boolean;
  optional: boolean;
  doc: string | undefined;
}

const registry = new Map<unknown, FieldSpec[]>();

/** A shape's fields, those that it inherits first. OpenAPI, the proto files and the checks all come from this. */
export function fieldsOf(shape: Shape): FieldSpec[] {
  const parent: unknown = Object.getPrototypeOf(shape);
  return [...(parent === Function.prototype ? [] : fieldsOf(parent as Shape)), ...(registry.get(shape) ?? [])];
}

export function isShape(type: Scalar | Shape): type is Shape {
  return typeof type === 'function';
}

type FieldType = Scalar | Shape | [Scalar | Shape];

function field(declared: FieldType, optional: boolean, doc: string | undefined): PropertyDecorator {
  const list = Array.isArray(declared);
  const type = list ? declared[0] : declared;
  return (target, property) => {
    const spec = { name: String(property), type, list, optional, doc };
    registry.set(target.constructor, [...(registry.get(target.constructor) ?? []), spec]);
    const constraints = isShape(type) ? object.constraints : type.constraints;
    const decorators = [
      ...(list ? [validator.IsArray({ message: 'must be a list' })] : []),
      ...constraints.map((constraint) => constraint({ each: list })),
    ];
    for (const decorate of decorators) decorate(target, property);
  };
}

/** A field that must be there. `[type]` is a list. */
export function Field(type: FieldType, doc?: string): PropertyDecorator {
  return field(type, false, doc);
}

export function Optional(type: FieldType, doc?: string): PropertyDecorator {
  return field(type, true, doc);
}

function saying(message: string, constraint: Constraint): Constraint {
  return (options) => constraint({ ...options, message: options.each ? `has an item that ${message}` : message });
}

function satisfying(name: string, message: string, validate: (value: unknown) => boolean): Constraint {
  return saying(message, (options) => validator.ValidateBy({ name, validator: { validate } }, options));
}

const storable = satisfying(
  'storable',
  'is nested more than 64 levels deep, has a number out of range, or is not plain JSON',
  (v) => !unstorable(v),
);

export function text({ min = 0, max }: { min?: number; max?: number } = {}): Scalar {
  const constraints = [saying('must be text', validator.IsString)];
  if (min > 0) constraints.push(saying('must not be empty', (options) => validator.MinLength(min, options)));
  if (max)
    constraints.push(saying(`must have at most ${max} characters`, (options) => validator.MaxLength(max, options)));
  return {
    kind: 'string',
    schema: { type: 'string', ...(min > 0 && { minLength: min }), ...(max && { maxLength: max }) },
    constraints,
  };
}

export function matching(pattern: RegExp, message: string): Scalar {
  const constraints = [saying(message, (options) => validator.Matches(pattern, options))];
  return { kind: 'string', schema: { type: 'string', pattern: pattern.source }, constraints };
}

export function oneOf(values: readonly string[]): Scalar {
  const constraints = [saying(`must be one of: ${values.join(', ')}`, (options) => validator.IsIn(values, options))];
  return { kind: 'string', schema: { type: 'string', enum: [...values] }, constraints };
}

export function integer({ min = 0, max = Number.MAX_SAFE_INTEGER }: { min?: number; max?: number } = {}): Scalar {
  const constraints = [
    saying('must be a whole number', validator.IsInt),
    saying(`must be at least ${min}`, (options) => validator.Min(min, options)),
    saying(`must be at most ${max}`, (options) => validator.Max(max, options)),
  ];
  return { kind: 'integer', schema: { type: 'integer', minimum: min, maximum: max }, constraints };
}

const YEAR = 366 * 24 * 60 * 60 * 1000;

/** Milliseconds, or NaN. A bare number is seconds. */
export function parseDuration(value: string | number): number {
  const written = String(value).trim();
  const length = /^\d+(\.\d+)?$/.test(written) ? Number(written) * 1000 : written && ms(written as StringValue);
  return typeof length === 'number' && length >= 0 && length <= YEAR ? Math.round(length) : NaN;
}

export const duration: Scalar = {
  kind: 'string',
  schema: { type: ['string', 'number'], examples: ['60s', '5m', '7d'] },
  constraints: [
    satisfying('duration', 'must be a duration of up to a year, such as 60s, 5m or 7d', (value) =>
      ['string', 'number'].includes(typeof value) ? !Number.isNaN(parseDuration(value as string)) : false,
    ),
  ],
};

export const number: Scalar = {
  kind: 'number',
  schema: { type: 'number', minimum: 0 },
  constraints: [
    saying('must be a number', (options) => validator.IsNumber({}, options)),
    saying('must not be negative', (options) => validator.Min(0, options)),
  ],
};

export const flag: Scalar = {
  kind: 'boolean',
  schema: { type: 'boolean' },
  constraints: [saying('must be true or false', validator.IsBoolean)],
};

export const json: Scalar = { kind: 'json', schema: {}, constraints: [storable] };

export const object: Scalar = {
  kind: 'object',
  schema: { type: 'object' },
  constraints: [satisfying('object', 'must be an object with keys and values', isJsonObject), storable],
};

/** For outputs, which are not checked. */
export const time: Scalar = { kind: 'string', schema: { type: 'string', format: 'date-time' }, constraints: [] };

export function orNull(type: Scalar): Scalar {
  return { ...type, schema: { ...type.schema, type: [type.schema.type ?? 'string', 'null'] } };
}

export const name = text({ min: 1, max: 64 });
export const thread = text({ min: 1, max: 128 });
export const id = integer({ min: 1 });
/** The name of an account or a token, which is never part of an address. */
export const label = matching(/^[^\p{Cc}\p{Cs}]{1,64}$/u, 'must have 1 to 64 characters, and no control characters');
/** `name`, `team/name` or `peer:name`. */
export const address = text({ min: 1, max: 129 });
/** How long a request may be held open, in seconds. */
export const wait = integer({ max: 300 });
