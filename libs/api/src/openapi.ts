import type { JsonObject } from '#lib/json';
import { fieldsOf, type FieldSpec, type Shape } from './fields.js';
import { fieldSchema, objectSchema, type Nest } from './json-schema.js';
import { isChange, type Operation } from './operation.js';
import { operations } from './operations.js';
import { ProblemDocument } from './problems.js';

export interface Route {
  method: string;
  path: string;
  inPath: FieldSpec[];
  /** The other fields. */
  rest: FieldSpec[];
  hasBody: boolean;
}

export function routeOf({ http, input }: Operation): Route {
  const [method = '', path = ''] = http.split(' ');
  const fields = fieldsOf(input);
  const inPath = fields.filter(({ name }) => path.includes(`{${name}}`));
  return {
    method,
    path,
    inPath,
    rest: fields.filter((field) => !inPath.includes(field)),
    hasBody: !['GET', 'DELETE'].includes(method),
  };
}

export function openApiDocument(version: string): JsonObject {
  const schemas: JsonObject = {};
  const nest = (shape: Shape): JsonObject => {
    schemas[shape.name] ??= objectSchema(fieldsOf(shape), nest);
    return { $ref: `#/components/schemas/${shape.name}` };
  };
  const paths: Record<string, JsonObject> = {};
  for (const [name, operation] of Object.entries<Operation>(operations)) {
    const route = routeOf(operation);
    (paths[route.path] ??= {})[route.method.toLowerCase()] = describe(name, operation, route, nest);
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Muster', version },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function describe(name: string, operation: Operation, { inPath, rest, hasBody }: Route, nest: Nest): JsonObject {
  const parameter = (field: FieldSpec, where: string): JsonObject => ({
    name: field.name,
    in: where,
    required: where === 'path' || !field.optional,
    schema: fieldSchema(field, nest),
  });
  const key = { name: 'Idempotency-Key', in: 'header', schema: { type: 'string', maxLength: 255 } };
  return {
    operationId: name,
    tags: [name.slice(0, name.indexOf('.'))],
    summary: operation.summary,
    description: `The weakest role that may call this is \`${operation.role}\`.`,
    parameters: [
      ...inPath.map((field) => parameter(field, 'path')),
      ...(hasBody ? [] : rest.map((field) => parameter(field, 'query'))),
      ...(isChange(operation) ? [key] : []),
    ],
    ...(hasBody &&
      rest.length > 0 && { requestBody: { content: { 'application/json': { schema: objectSchema(rest, nest) } } } }),
    responses: {
      200: { description: 'Done.', content: { 'application/json': { schema: nest(operation.output) } } },
      default: { description: 'Refused.', content: { 'application/problem+json': { schema: nest(ProblemDocument) } } },
    },
  };
}
