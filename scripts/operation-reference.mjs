// The page of all operations, from their definitions.
import { fieldsOf, isShape, operations } from '#lib/api';
import { code, groups, page, prose, table } from './markdown.mjs';

const namesIn = (shape) => fieldsOf(shape).map(({ name, optional }) => code(optional ? `${name}?` : name));

function resultOf(shape) {
  const fields = new Map(fieldsOf(shape).map(({ name, type }) => [name, type]));
  const isPage = fields.size === 2 && fields.has('next') && isShape(fields.get('items'));
  return (isPage ? ['a page of', ...namesIn(fields.get('items'))] : namesIn(shape)).join(' ');
}

export function operationReference() {
  const nouns = groups(Object.entries(operations), ([name]) => name.split('.')[0]).sort(([a], [b]) => (a < b ? -1 : 1));
  return page(
    'Operations',
    "[The API](api.md) says how to call these. The role is the weakest that may, and `?` marks a field that may be left out. A running server has each field's type and meaning at `/docs`.",
    nouns.map(([noun]) => `[${noun}](#${noun})`).join(' · '),
    ...nouns.flatMap(([noun, all]) => [
      `## ${noun}`,
      table(
        ['operation', 'role', 'does', 'takes', 'gives'],
        all.map(([name, { http, role, summary, input, output }]) => [
          `${code(name)}<br>${code(http)}`,
          role,
          prose(summary),
          namesIn(input).join(' '),
          resultOf(output),
        ]),
      ),
    ]),
  );
}
