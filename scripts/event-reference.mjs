// The page of all events. They have no schema but their TypeScript types, so it is read from the build's declarations.
import { createRequire } from 'node:module';
import { code, groups, page, prose, table } from './markdown.mjs';

// `import` would first scan all of its source for the names that it exports.
const ts = createRequire(import.meta.url)('typescript');

const ROOT = 'dist/libs/team/src/events.d.ts';
const program = ts.createProgram([ROOT], {
  strict: true,
  types: [],
  lib: ['lib.es5.d.ts'],
  // Finds our own libraries and no packages, whose types are slow to load and in no event.
  moduleResolution: ts.ModuleResolutionKind.Classic,
  paths: { '#lib/*': [`${process.cwd()}/dist/libs/*/src/index.d.ts`] },
});
const checker = program.getTypeChecker();
const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(ROOT)));
const entriesOf = (name) => checker.getDeclaredTypeOfSymbol(exported.find((one) => one.name === name)).getProperties();
const commentOn = (symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));

/** The named objects that fields hold, each of which is spelled out once, at the end of the page. */
const named = new Map();

function nameOf(type) {
  const symbol = type.aliasSymbol ?? (type.isClassOrInterface() ? type.symbol : undefined);
  return symbol && !program.isSourceFileDefaultLibrary(symbol.declarations[0].getSourceFile())
    ? symbol.name
    : undefined;
}

function spelled(type) {
  const name = nameOf(type);
  if (name?.startsWith('Json')) return name;
  if (checker.isTupleType(type)) return `[${checker.getTypeArguments(type).map(spelled).join(', ')}]`;
  if (checker.isArrayType(type)) {
    const item = spelled(checker.getTypeArguments(type)[0]);
    return /^[^{]*\|/.test(item) ? `(${item})[]` : `${item}[]`;
  }
  const variants = type.isUnion() ? type.types.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined)) : [type];
  const isObject = ({ flags }) => flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
  if (name && variants.every(isObject)) return named.set(name, type) && name;
  if (type.isUnion()) return variants.map(spelled).sort().join(' | ').replace('false | true', 'boolean');
  if (!isObject(type)) return checker.typeToString(type).replaceAll('"', "'");
  const values = type.getStringIndexType();
  return `{${values ? `[key]: ${spelled(values)}` : type.getProperties().map(fieldOf).join(', ')}}`;
}

function fieldOf(field) {
  const type = checker.getTypeOfSymbol(field);
  const written = field.valueDeclaration?.type?.getText();
  // The checker forgets the names of plain numbers, and of a union that is optional.
  const shown = /^(Seq|Instant|Json)(\[\])?$/.test(written) ? written : spelled(type);
  return `${field.name}${field.flags & ts.SymbolFlags.Optional ? '?' : ''}: ${shown}`;
}

/** The cells for an object's fields, and for what its comments say. */
function cellsOf(type, comment) {
  const variants = type.isUnion() ? type.types : [type];
  const fields = variants.map((variant) => variant.getProperties());
  const notes = new Set(fields.flat().flatMap((one) => (commentOn(one) ? `${code(one.name)}: ${commentOn(one)}` : [])));
  return [
    fields.map((list) => list.map((field) => code(fieldOf(field))).join(', ')).join('<br>or '),
    [comment, ...notes].filter(Boolean).map(prose).join('<br>'),
  ];
}

export function eventReference() {
  const inputs = new Set(entriesOf('TeamInputs').map(({ name }) => name));
  const folderOf = ({ declarations }) => /(?:team\/src\/(\w+)\/.*)?$/.exec(declarations[0].getSourceFile().fileName)[1];
  const all = entriesOf('TeamEvents').sort((a, b) => (a.name < b.name ? -1 : 1));
  const topics = groups(all, (event) => folderOf(event) ?? 'runtime').sort(([a], [b]) => (a < b ? -1 : 1));
  const blocks = topics.flatMap(([topic, events]) => [
    `## ${topic}`,
    table(
      ['type', 'data', 'notes'],
      events.map((event) => [
        code(event.name) + (inputs.has(event.name) ? ' (input)' : ''),
        ...cellsOf(checker.getTypeOfSymbol(event), commentOn(event)),
      ]),
    ),
  ]);
  const rows = [];
  // The loop also visits the types that it adds.
  for (const [name, type] of named)
    rows.push([code(name), ...cellsOf(type, commentOn(type.aliasSymbol ?? type.symbol))]);
  return page(
    'Events',
    "Each event of a team's log is `{seq, type, time, cause, actor, chain, data}`. [The API](api.md#following-events) says how to follow them. An input came from outside the rules, and the others are its consequences. So a request is logged as an input such as `task_create.requested`, and what came of it as `task.created`.",
    'A `Seq` is the `seq` of an earlier event, which is also the ID of what that event began: a message, a chain, a turn. An `Instant` is in milliseconds since 1970.',
    [...topics.map(([topic]) => `[${topic}](#${topic})`), '[Types](#types)'].join(' · '),
    ...blocks,
    '## Types',
    table(['type', 'fields', 'notes'], rows.sort()),
  );
}
