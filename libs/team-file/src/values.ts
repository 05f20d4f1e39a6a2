import { isAlias, isMap, isScalar, isSeq, visit, type Alias, type Node, type Scalar, type YAMLMap } from 'yaml';
import { describePath, fieldsOf, isShape, type FieldSpec } from '#lib/api';
import { MAX_NESTING } from '#lib/json';
import type { Problem } from '#lib/team';
import { TeamFileError, type Mistake, type Place } from './mistakes.js';
import type { Source } from './source.js';

type Path = Problem['path'];
type Wanted = FieldSpec['type'] | undefined;
type Entry = { key: Node; value: unknown };
/** Where a value is written, and where those within it are. */
type Spot = { offset: number; inner?: Map<string | number, Spot> };

/** With aliases written out. A few lines of them can stand for gigabytes. */
const MOST_VALUES = 200_000;
export const MOST_CHARACTERS = 16_000_000;

/** Turns a document into plain data, reading each scalar as what its field wants, and remembers where each value was. */
export class Values {
  private readonly top: Spot;
  private readonly anchored = new Map<Alias, Node | undefined>();
  private values = 0;
  private characters = 0;

  constructor(private readonly source: Source) {
    this.top = { offset: source.document.contents?.range[0] ?? 0 };
    const anchors = new Map<string, Node>();
    visit(source.document, {
      Node: (_, node, above) => {
        this.requireShallow(node, above.length / 2);
        if (isAlias(node)) this.anchored.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  read(wanted: Wanted): unknown {
    return this.valueOf(this.source.document.contents, wanted, this.top, 0);
  }

  /** Where the value at this path is written, or else the nearest one that holds it. */
  placeOf(path: Path): Place {
    const nearest = path.reduce((spot, step) => spot.inner?.get(step) ?? { offset: spot.offset }, this.top);
    return this.source.placeOf(nearest.offset);
  }

  /** A problem at its place in the file. `whole` names what one with no path is about, such as "A profile". */
  mistakeOf({ path, message }: Problem, whole: string): Mistake {
    return { ...this.placeOf(path), message: `${path.length > 0 ? describePath(path) : whole} ${message}` };
  }

  private valueOf(written: unknown, wanted: Wanted, spot: Spot, depth: number): unknown {
    const node = this.resolve(written, depth);
    const inner = (step: string | number, at: Node, value: unknown, type: Wanted): unknown => {
      const within = { offset: at.range?.[0] ?? 0 };
      (spot.inner ??= new Map()).set(step, within);
      return this.valueOf(value, type, within, depth + 1);
    };
    if (isSeq<Node>(node)) return node.items.map((item, index) => inner(index, item, item, wanted));
    if (!isMap(node)) return isScalar(node) ? scalarOf(node, wanted) : null;
    const fields = wanted && isShape(wanted) ? fieldsOf(wanted) : [];
    return Object.fromEntries(
      [...this.entriesOf(node, depth)].map(([name, { key, value }]) => [
        name,
        inner(name, key, value, fields.find((field) => field.name === name)?.type),
      ]),
    );
  }

  /** A map's own keys, then those that it takes from others with `<<`. */
  private entriesOf(map: YAMLMap, depth: number): Map<string, Entry> {
    const entries = new Map<string, Entry>();
    for (const pair of map.items) {
      const key = this.resolve(pair.key, depth);
      if (!isScalar(key)) this.refuse(map, 'A key must be text. If this is text that begins with {, put it in quotes.');
      const name = key.source ?? '';
      const first = entries.get(name)?.key.range?.[0];
      if (first !== undefined)
        this.refuse(key, `${JSON.stringify(name)} is given twice, first in line ${this.source.placeOf(first).line}.`);
      entries.set(name, { key, value: pair.value });
    }
    const merge = entries.get('<<');
    if (!merge || (merge.key as Scalar).type !== 'PLAIN') return entries;
    entries.delete('<<');
    for (const item of isSeq(merge.value) ? merge.value.items : [merge.value]) {
      const other = this.resolve(item, depth + 1);
      if (!isMap(other)) this.refuse(merge.key, '<< must be followed by an alias of keys and values.');
      for (const [name, entry] of this.entriesOf(other, depth + 1)) if (!entries.has(name)) entries.set(name, entry);
    }
    return entries;
  }

  private resolve(written: unknown, depth: number): Node | null {
    const node = written as Node | null;
    if (!node) return null;
    const target = isAlias(node) ? this.anchored.get(node) : node;
    if (!target) this.refuse(node, 'No anchor of this name comes before it. If this is text, put it in quotes.');
    this.requireShallow(node, depth);
    this.characters += isScalar(target) ? (target.source?.length ?? 0) : 0;
    if (++this.values > MOST_VALUES || this.characters > MOST_CHARACTERS)
      this.refuse(node, 'With its aliases written out, this file is too large.');
    return target;
  }

  private requireShallow(node: Node, depth: number): void {
    if (depth > MAX_NESTING) this.refuse(node, `This is nested more than ${MAX_NESTING} levels deep.`);
  }

  private refuse(node: Node, message: string): never {
    throw new TeamFileError([{ ...this.source.placeOf(node.range?.[0] ?? 0), message }]);
  }
}

/** What cannot be read as the wanted kind is passed on as it is, for the field's own check to refuse. */
function scalarOf({ value, source = '' }: Scalar, wanted: Wanted): unknown {
  if (value === null || !wanted || isShape(wanted)) return value;
  switch (wanted.kind) {
    case 'string':
      return source;
    case 'boolean':
      return /^(true|yes|on)$/i.test(source) || (/^(false|no|off)$/i.test(source) ? false : value);
    case 'integer':
      // 500.000 is five hundred to YAML, and half a million to much of the world.
      if (/^\d{1,3}\.\d{3}$/.test(source)) return source;
      return /^\d+(_\d+)*$/.test(source) ? Number(source.replaceAll('_', '')) : value;
    default:
      return value;
  }
}
