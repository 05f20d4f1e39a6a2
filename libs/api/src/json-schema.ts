import type { JsonObject } from '#lib/json';
import { fieldsOf, isShape, type FieldSpec, type Shape } from './fields.js';

/** Gives the schema that stands for a nested shape: the shape's own, or a reference to it. */
export type Nest = (shape: Shape) => JsonObject;

export function fieldSchema({ type, list, doc }: FieldSpec, nest: Nest): JsonObject {
  const item = isShape(type) ? nest(type) : type.schema;
  return { ...(list ? { type: 'array', items: item } : item), ...(doc && { description: doc }) };
}

export function objectSchema(fields: FieldSpec[], nest: Nest): JsonObject {
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field, nest)])),
    required: fields.filter((field) => !field.optional).map((field) => field.name),
  };
}

/** A schema for editors, which stands alone and takes no unknown key. */
export function strictSchema(shape: Shape): JsonObject {
  return {
    ...objectSchema(fieldsOf(shape), strictSchema),
    patternProperties: { '^\\$schema$': {} },
    additionalProperties: false,
  };
}
