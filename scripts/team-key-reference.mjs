// The page of all keys of a team file, from the shapes that check it.
import { fields, fieldsOf, isShape, TeamFile } from '#lib/api';
import { code, page, prose, table } from './markdown.mjs';

const KINDS = { string: 'text', integer: 'whole number', number: 'number', boolean: 'flag', object: 'mapping' };

/** Each shape gets one section, named for the first key that holds it. */
const sections = new Map([[TeamFile, '']]);

function typeOf({ name, type }, path) {
  if (type === fields.duration) return 'duration';
  if (!isShape(type)) return type.schema.enum?.map(code).join(', ') ?? KINDS[type.kind];
  if (!sections.has(type)) sections.set(type, path ? `${path}.${name}` : name);
  return `[${sections.get(type)}](#${sections.get(type).replaceAll('.', '')})`;
}

export function teamKeyReference() {
  const blocks = [];
  // The loop also visits the sections that it adds.
  for (const [shape, path] of sections) {
    const rows = fieldsOf(shape).map((field) => [
      field.optional ? code(field.name) : `**${code(field.name)}**`,
      (field.list ? 'list of ' : '') + typeOf(field, path),
      prose(field.doc),
    ]);
    blocks.push(`## ${path || 'The team'}`, table(['key', 'type', 'meaning'], rows));
  }
  return page(
    'Keys of a team file',
    'Keys in bold are required. [The team file](team-file.md) says how to write and apply one, and [team.schema.json](team.schema.json) has the bounds of each value.',
    ...blocks,
  );
}
