import {
  PROTO_PACKAGE,
  protoType,
  type ProtoField,
  type ProtoMessage,
  type ProtoMethod,
  type ProtoPackage,
} from './proto.js';

/** Whether the field needs proto3's `optional`. A field that is a message has presence anyway. */
export function needsOptional({ label, type }: ProtoField): boolean {
  return label === 'optional' && typeof type === 'string' && type !== 'json' && type !== 'object';
}

function comment(doc: string): string[] {
  return doc ? doc.split('\n').map((line) => `  // ${line}`) : [];
}

function fieldLines(field: ProtoField): string[] {
  const { name, number, type, label, doc } = field;
  const prefix = label === 'repeated' ? 'repeated ' : needsOptional(field) ? 'optional ' : '';
  // So that JSON forms of a message have the keys that they have on the other transports.
  const jsonName = name.includes('_') ? ` [json_name = "${name}"]` : '';
  return [...comment(doc), `  ${prefix}${protoType(type)} ${name} = ${number}${jsonName};`];
}

function methodLines({ name, doc, kind, request, response }: ProtoMethod): string[] {
  return [
    ...comment(doc),
    `  rpc ${name}(${request.name}) returns (${kind === 'unary' ? '' : 'stream '}${response.name});`,
  ];
}

function block(head: string, lines: string[]): string {
  return lines.length > 0 ? `${head} {\n${lines.join('\n')}\n}` : `${head} {}`;
}

function messageText({ name, fields, reserved }: ProtoMessage): string {
  const removed = reserved.length > 0 ? [`  reserved ${reserved.join(', ')};`] : [];
  return block(`message ${name}`, [...removed, ...fields.flatMap(fieldLines)]);
}

export function protoText({ services, messages }: ProtoPackage): string {
  const parts = [
    '// Written by `npm run generate`, from the operations in libs/api.\nsyntax = "proto3";',
    `package ${PROTO_PACKAGE};`,
    'import "google/protobuf/struct.proto";',
    ...[...services].map(([name, methods]) => block(`service ${name}`, methods.flatMap(methodLines))),
    ...messages.map(messageText),
  ];
  return `${parts.join('\n\n')}\n`;
}
