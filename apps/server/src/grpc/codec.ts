import protobuf from 'protobufjs/minimal.js';
import type { ProtoField, ProtoMessage } from '#lib/api';
import { MAX_NESTING } from '#lib/json';
import { Refusal } from '#lib/rules';

/*
 * Between protobuf and the plain JSON that operations take and give. protobufjs's own messages would not do: their
 * maps cannot hold `__proto__`, and JSON within our limits nests deeper than they allow.
 */

type Reader = protobuf.Reader;
type Writer = protobuf.Writer;
type Fields = Record<string, unknown>;

const [VARINT, FIXED_64, DELIMITED] = [0, 1, 2];
const VALUE = { null: 1, number: 2, string: 3, boolean: 4, object: 5, list: 6 };
/** The operation's own check names the field that is too deep. This only guards the stack. */
const DEEPEST = 2 * MAX_NESTING;

const WIRE_TYPES: Record<string, number> = { integer: VARINT, boolean: VARINT, number: FIXED_64 };
const ZEROS: Record<string, unknown> = { string: '', integer: 0, number: 0, boolean: false };
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function wireType(type: ProtoField['type']): number {
  return (typeof type === 'string' ? WIRE_TYPES[type] : undefined) ?? DELIMITED;
}

export function tag(writer: Writer, number: number, wire = DELIMITED): Writer {
  return writer.uint32((number << 3) | wire);
}

export function encode(message: ProtoMessage, value: object): Buffer {
  const bytes = writeMessage(protobuf.Writer.create(), message, value).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function writeMessage(writer: Writer, { fields, isList }: ProtoMessage, value: unknown): Writer {
  for (const { name, number, type, label } of fields) {
    const given = isList ? value : (value as Fields)[name];
    if (given === undefined || (given === null && (type !== 'json' || label === 'repeated'))) continue;
    for (const item of label === 'repeated' ? (given as unknown[]) : [given])
      writeField(tag(writer, number, wireType(type)), type, item);
  }
  return writer;
}

function writeField(writer: Writer, type: ProtoField['type'], value: unknown): Writer {
  switch (type) {
    case 'string':
      return writer.bytes(Buffer.from(String(value)));
    case 'integer':
      return writer.int64(value as number);
    case 'number':
      return writer.double(value as number);
    case 'boolean':
      return writer.bool(value as boolean);
    case 'json':
      return writeValue(writer.fork(), value).ldelim();
    case 'object':
      return writeStruct(writer.fork(), value as Fields).ldelim();
    default:
      return writeMessage(writer.fork(), type, value).ldelim();
  }
}

function writeStruct(writer: Writer, struct: Fields): Writer {
  for (const [key, value] of Object.entries(struct)) {
    if (value === undefined) continue;
    writeField(tag(tag(writer, 1).fork(), 1), 'string', key);
    writeField(tag(writer, 2), 'json', value).ldelim();
  }
  return writer;
}

function writeValue(writer: Writer, value: unknown): Writer {
  if (value === null || value === undefined) return tag(writer, VALUE.null, VARINT).uint32(0);
  if (!Array.isArray(value)) {
    const type = typeof value as 'number' | 'string' | 'boolean' | 'object';
    return writeField(tag(writer, VALUE[type], wireType(type)), type, value);
  }
  tag(writer, VALUE.list).fork();
  for (const item of value) writeField(tag(writer, 1), 'json', item);
  return writer.ldelim();
}

/** Fails only with a `Refusal`. */
export function decode(message: ProtoMessage, bytes: Uint8Array): Fields {
  try {
    return readMessage(protobuf.Reader.create(bytes), message, 0) as Fields;
  } catch (error) {
    throw new Refusal('invalid', `The request is not a valid ${message.name}: ${(error as Error).message}.`);
  }
}

function inner(reader: Reader): Reader {
  return protobuf.Reader.create(reader.bytes());
}

/** Gives each field to `read`, which says whether it took it. As usual in protobuf, unknown fields are skipped. */
function eachField(reader: Reader, read: (number: number, wire: number) => boolean): void {
  while (reader.pos < reader.len) {
    const key = reader.uint32();
    if (!read(key >>> 3, key & 7)) reader.skipType(key & 7);
  }
}

function readMessage(reader: Reader, { fields, isList }: ProtoMessage, depth: number): unknown {
  const value: Fields = {};
  for (const { name, type, label } of fields) {
    if (label === 'repeated') value[name] = [];
    else if (label === 'required' && typeof type === 'string' && type in ZEROS) value[name] = ZEROS[type];
  }
  eachField(reader, (number, wire) => {
    const field = fields.find((other) => other.number === number);
    if (!field) return false;
    const { name, type, label } = field;
    const list = label === 'repeated' ? (value[name] as unknown[]) : undefined;
    if (wire === wireType(type)) {
      const item = readField(reader, type, depth);
      if (list) list.push(item);
      else value[name] = item;
    } else if (list && wire === DELIMITED) {
      for (const packed = inner(reader); packed.pos < packed.len;) list.push(readField(packed, type, depth));
    } else throw new Error(`${name} has the wrong type`);
    return true;
  });
  return isList ? value.items : value;
}

function readField(reader: Reader, type: ProtoField['type'], depth: number): unknown {
  if (depth > DEEPEST) throw new Error(`it is nested more than ${MAX_NESTING} levels deep`);
  switch (type) {
    case 'string':
      return utf8.decode(reader.bytes());
    case 'integer':
      return protobuf.util.LongBits.from(reader.int64()).toNumber(false);
    case 'number':
      return reader.double();
    case 'boolean':
      return reader.bool();
    case 'json':
      return readValue(inner(reader), depth);
    case 'object':
      return Object.fromEntries(readItems(reader, (entry) => readEntry(entry, depth + 1)));
    default:
      return readMessage(inner(reader), type, depth + 1);
  }
}

/** A `Struct` and a `ListValue` are both one repeated field of messages. */
function readItems<T>(reader: Reader, read: (item: Reader) => T): T[] {
  const [items, fields] = [[] as T[], inner(reader)];
  eachField(fields, (number, wire) => number === 1 && wire === DELIMITED && items.push(read(fields)) > 0);
  return items;
}

function readEntry(outer: Reader, depth: number): [string, unknown] {
  const [entry, reader] = [['', null] as [string, unknown], inner(outer)];
  eachField(reader, (number, wire) => {
    if ((number !== 1 && number !== 2) || wire !== DELIMITED) return false;
    entry[number - 1] = readField(reader, number === 1 ? 'string' : 'json', depth);
    return true;
  });
  return entry;
}

function readValue(reader: Reader, depth: number): unknown {
  let value: unknown = null;
  eachField(reader, (number, wire) => {
    const type = (['number', 'string', 'boolean', 'object'] as const).find((kind) => VALUE[kind] === number);
    if (type && wire === wireType(type)) value = readField(reader, type, depth);
    else if (number === VALUE.list && wire === DELIMITED)
      value = readItems(reader, (item) => readField(item, 'json', depth + 1));
    else return false;
    return true;
  });
  return value;
}
