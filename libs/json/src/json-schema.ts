import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import type { JsonObject } from './json.js';

/** Users write these schemas and models write the text, so a pattern must match in linear time. */
const regExp = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text: string): boolean => compiled.matcher(text).find(), toString: (): string => pattern };
  },
  { code: 're2js' },
);

const options: Options = {
  strict: false,
  validateSchema: false,
  validateFormats: false,
  meta: false,
  ownProperties: true,
  code: { regExp },
};
const ENDLESS = 'the schema refers to itself without end';
const validators = new WeakMap<JsonObject, ValidateFunction>();

function validatorFor(schema: JsonObject): ValidateFunction {
  const known = validators.get(schema);
  if (known) return known;
  // Each draft ignores the other's way to describe a tuple. Pydantic writes the newer one, and does not say so.
  const Draft = typeof schema.$schema === 'string' && /draft-0\d|2019-09/.test(schema.$schema) ? Ajv : Ajv2020;
  // An Ajv instance keeps every schema that it has compiled, so each schema gets its own.
  const validate = new Draft(options).compile({ ...schema, $async: false });
  validators.set(schema, validate);
  return validate;
}

/** Why this is not a usable JSON Schema, if it is not. */
export function schemaProblem(schema: JsonObject): string | undefined {
  try {
    validatorFor(schema)(null);
    return undefined;
  } catch (error) {
    return error instanceof RangeError ? ENDLESS : (error as Error).message;
  }
}

/** The first way in which the value departs from the schema, in words. */
export function mismatch(schema: JsonObject, value: unknown): string | undefined {
  const validate = validatorFor(schema);
  try {
    return validate(value) ? undefined : validate.errors?.map(describe).join('; ');
  } catch (error) {
    // A circle of $refs may lie in a branch that only some values reach.
    if (error instanceof RangeError) return ENDLESS;
    throw error;
  }
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues;
  const where = instancePath.slice(1) || 'the value';
  return `${where} ${message ?? 'is invalid'}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}
