import type { FastifyRequest } from 'fastify';
import { isShape, type FieldSpec, type Route } from '#lib/api';
import { isJsonObject } from '#lib/json';
import { Refusal } from '#lib/rules';

export function bearer(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization?.trim() ?? '')?.[1];
}

/** A URL holds only text. What does not read as the field's type is left for the check to refuse. */
function fromUrl(field: FieldSpec | undefined, value: unknown): unknown {
  if (!field || isShape(field.type)) return value;
  if (field.list && !Array.isArray(value)) return [fromUrl({ ...field, list: false }, value)];
  if (typeof value !== 'string') return value;
  if (field.type.kind === 'boolean') return value === 'true' ? true : value === 'false' ? false : value;
  return ['integer', 'number'].includes(field.type.kind) && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

export function inputOf({ inPath, rest }: Route, { body = {}, query, params, headers }: FastifyRequest): unknown {
  if (!isJsonObject(body)) return body;
  const typed = (fields: FieldSpec[], given: unknown): [string, unknown][] =>
    Object.entries(given as object).map(([name, value]) => [
      name,
      fromUrl(
        fields.find((field) => field.name === name),
        value,
      ),
    ]);
  const input: Record<string, unknown> = {
    ...body,
    ...Object.fromEntries([...typed(rest, query), ...typed(inPath, params)]),
  };
  const { 'if-match': match, 'if-none-match': noneMatch } = headers;
  if ((match ?? noneMatch) !== undefined && rest.some(({ name }) => name === 'expected_version')) {
    const version = match === undefined ? noneMatch === '*' && '0' : /^(?:W\/)?"?(\d{1,15})"?$/.exec(match)?.[1];
    if (!version) throw new Refusal('invalid', 'If-Match takes one version, such as "3", and If-None-Match only *.');
    input.expected_version = Number(version);
  }
  return input;
}
