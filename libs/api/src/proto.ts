import { FIELD_NUMBERS } from './field-numbers.generated.js';
import { fieldsOf, isShape, object, Optional, type FieldSpec, type Scalar, type Shape } from './fields.js';
import type { Operation } from './operation.js';
import { operations } from './operations.js';
import { Followed, FollowEvents } from './operations/follow.js';
import { ProblemDocument } from './problems.js';

export const PROTO_PACKAGE = 'muster.v1';
export const PROTO_FILE = 'muster/v1/muster.proto';

/** For each message, every field that it ever had. A field's number is its place in the list, from 1. */
export type FieldNumbers = Record<string, string[]>;

export interface ProtoField {
  name: string;
  number: number;
  type: Scalar['kind'] | ProtoMessage;
  /** `required` is a plain proto3 field, whose zero value is not told from its absence. */
  label: 'required' | 'optional' | 'repeated';
  doc: string;
}

export interface ProtoMessage {
  name: string;
  fields: ProtoField[];
  /** The numbers of fields that were removed. */
  reserved: number[];
  /** It stands for a list that may be left out, since an empty repeated field cannot be told from a missing one. */
  isList: boolean;
}

export interface ProtoMethod {
  name: string;
  doc: string;
  operation: string;
  /** `follow` streams a team's events, and `repeat` streams the answers of its operation. */
  kind: 'unary' | 'follow' | 'repeat';
  request: ProtoMessage;
  response: ProtoMessage;
}

export interface ProtoPackage {
  services: Map<string, ProtoMethod[]>;
  messages: ProtoMessage[];
  /** What a failed call carries in its status. */
  problem: ProtoMessage;
  numbers: FieldNumbers;
}

class Problem extends ProblemDocument {
  @Optional(object, "The document's further members.") details?: object;
}

const SCALARS: Record<Scalar['kind'], string> = {
  string: 'string',
  integer: 'int64',
  number: 'double',
  boolean: 'bool',
  json: 'google.protobuf.Value',
  object: 'google.protobuf.Struct',
};

export function protoType(type: ProtoField['type']): string {
  return typeof type === 'string' ? SCALARS[type] : type.name;
}

function pascal(words: string): string {
  return words.replace(/(?:^|[^a-z\d]+)([a-z\d]?)/gi, (_, first: string) => first.toUpperCase());
}

function docOf({ type, doc }: FieldSpec): string {
  const values = isShape(type) ? undefined : (type.schema.enum as string[] | undefined);
  return [doc, values && `One of: ${values.join(', ')}.`].filter(Boolean).join(' ');
}

/** Makes messages of shapes, and numbers their fields so that no number ever changes its meaning. */
class Messages {
  readonly all = new Map<string, ProtoMessage>();
  private readonly nested = new Map<Shape, ProtoMessage>();
  private readonly lists = new Map<ProtoField['type'], ProtoMessage>();

  constructor(readonly numbers: FieldNumbers) {}

  named(name: string, shape: Shape): ProtoMessage {
    return this.fill(this.add(name), shape);
  }

  private add(wanted: string, isList = false): ProtoMessage {
    let name = wanted;
    for (let count = 2; this.all.has(name); count++) name = wanted + count;
    const message = { name, fields: [], reserved: [], isList };
    this.all.set(name, message);
    return message;
  }

  private fill(message: ProtoMessage, shape: Shape): ProtoMessage {
    const history = (this.numbers[message.name] ??= []);
    // A subclass may declare a field again, and then its own declaration holds.
    for (const spec of new Map(fieldsOf(shape).map((field) => [field.name, field])).values()) {
      const { type, label } = this.typeOf(spec);
      const signature = `${label === 'repeated' ? 'repeated ' : ''}${protoType(type)} ${spec.name}`;
      const number = history.indexOf(signature) + 1 || history.push(signature);
      message.fields.push({ name: spec.name, number, type, label, doc: docOf(spec) });
    }
    message.fields.sort((a, b) => a.number - b.number);
    message.reserved = history.map((_, at) => at + 1).filter((n) => !message.fields.some(({ number }) => number === n));
    return message;
  }

  private typeOf({ type: declared, list, optional }: FieldSpec): Pick<ProtoField, 'type' | 'label'> {
    const type = isShape(declared) ? this.messageOf(declared) : declared.kind;
    if (list) return optional ? { type: this.listOf(type), label: 'optional' } : { type, label: 'repeated' };
    const nullable = !isShape(declared) && [declared.schema.type].flat().includes('null');
    return { type, label: optional || nullable ? 'optional' : 'required' };
  }

  private messageOf(shape: Shape): ProtoMessage {
    const known = this.nested.get(shape);
    if (known) return known;
    const message = this.add(pascal(shape.name) || 'Item');
    this.nested.set(shape, message);
    return this.fill(message, shape);
  }

  private listOf(type: ProtoField['type']): ProtoMessage {
    const known = this.lists.get(type);
    if (known) return known;
    const message = this.add(`${typeof type === 'string' ? pascal(type) : type.name}List`, true);
    message.fields.push({ name: 'items', number: 1, type, label: 'repeated', doc: '' });
    this.lists.set(type, message);
    return message;
  }
}

/** The operations as gRPC: `message.post` is the method `Post` of `MessageService`. */
export function protoPackage(
  all: Record<string, Operation> = operations,
  earlier: FieldNumbers = FIELD_NUMBERS,
): ProtoPackage {
  const messages = new Messages(structuredClone(earlier));
  const problem = messages.named('Problem', Problem);
  const services = new Map<string, ProtoMethod[]>();

  for (const [operation, { summary, role, ...shapes }] of Object.entries(all)) {
    const [noun = '', ...verb] = operation.split('.');
    const service = `${pascal(noun)}Service`;
    const add = (name: string, kind: ProtoMethod['kind'], doc: string, { input, output } = shapes): void => {
      const request = messages.named(`${service}${name}Request`, input);
      const response = messages.named(`${service}${name}Response`, output);
      const method = { name, doc: `${doc} Role: ${role}.`, operation, kind, request, response };
      services.set(service, [...(services.get(service) ?? []), method]);
    };
    const name = pascal(verb.join('.'));
    add(name, 'unary', summary);
    if (operation === 'event.list') {
      const doc = "Follow a team's events live, with no gap or repeat.";
      add('Follow', 'follow', doc, { ...shapes, input: FollowEvents, output: Followed });
    }
    if (operation.endsWith('.take') && fieldsOf(shapes.input).some((field) => field.name === 'wait'))
      add(`${name}Stream`, 'repeat', `Call ${name} again and again, and send each answer that holds something.`);
  }
  return { services, messages: [...messages.all.values()], problem, numbers: messages.numbers };
}
