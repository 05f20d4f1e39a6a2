import descriptor from 'protobufjs/ext/descriptor.js';
import {
  needsOptional,
  PROTO_FILE,
  PROTO_PACKAGE,
  protoType,
  type ProtoField,
  type ProtoMessage,
  type ProtoPackage,
} from '#lib/api';

/*
 * What reflection serves. The descriptors that proto-loader derives from a file lack its imports and misname map
 * entries, which grpcurl rejects, so they are built from the same description as the proto file is.
 */

const STRUCT_FILE = 'google/protobuf/struct.proto';

/** `type` is a scalar's name, or the full name of a message or enum with its leading dot. */
function field(name: string, number: number, type: string, rest: object = {}): object {
  const typed = type.startsWith('.')
    ? { type: 'TYPE_MESSAGE', typeName: type }
    : { type: `TYPE_${type.toUpperCase()}` };
  const jsonName = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return { name, number, jsonName, label: 'LABEL_OPTIONAL', ...typed, ...rest };
}

function enumeration(name: string, values: string[]): object {
  return { name, value: values.map((value, number) => ({ name: value, number })) };
}

const [REPEATED, ENUM, KIND] = [{ label: 'LABEL_REPEATED' }, { type: 'TYPE_ENUM' }, { oneofIndex: 0 }];

const STRUCT = {
  name: STRUCT_FILE,
  package: 'google.protobuf',
  enumType: [enumeration('NullValue', ['NULL_VALUE'])],
  messageType: [
    {
      name: 'Struct',
      field: [field('fields', 1, '.google.protobuf.Struct.FieldsEntry', REPEATED)],
      nestedType: [
        {
          name: 'FieldsEntry',
          field: [field('key', 1, 'string'), field('value', 2, '.google.protobuf.Value')],
          options: { mapEntry: true },
        },
      ],
    },
    {
      name: 'Value',
      oneofDecl: [{ name: 'kind' }],
      field: [
        field('null_value', 1, '.google.protobuf.NullValue', { ...ENUM, ...KIND }),
        field('number_value', 2, 'double', KIND),
        field('string_value', 3, 'string', KIND),
        field('bool_value', 4, 'bool', KIND),
        field('struct_value', 5, '.google.protobuf.Struct', KIND),
        field('list_value', 6, '.google.protobuf.ListValue', KIND),
      ],
    },
    { name: 'ListValue', field: [field('values', 1, '.google.protobuf.Value', REPEATED)] },
  ],
};

export const HEALTH_STATUSES = ['UNKNOWN', 'SERVING', 'NOT_SERVING', 'SERVICE_UNKNOWN'];

const HEALTH_TYPES = {
  inputType: '.grpc.health.v1.HealthCheckRequest',
  outputType: '.grpc.health.v1.HealthCheckResponse',
};

const HEALTH = {
  name: 'grpc/health/v1/health.proto',
  package: 'grpc.health.v1',
  messageType: [
    { name: 'HealthCheckRequest', field: [field('service', 1, 'string')] },
    {
      name: 'HealthCheckResponse',
      field: [field('status', 1, `${HEALTH_TYPES.outputType}.ServingStatus`, ENUM)],
      enumType: [enumeration('ServingStatus', HEALTH_STATUSES)],
    },
  ],
  service: [
    {
      name: 'Health',
      method: [
        { name: 'Check', ...HEALTH_TYPES },
        { name: 'Watch', ...HEALTH_TYPES, serverStreaming: true },
      ],
    },
  ],
};

function fullName(type: ProtoField['type']): string {
  const name = protoType(type);
  return typeof type !== 'string' ? `.${PROTO_PACKAGE}.${name}` : name.includes('.') ? `.${name}` : name;
}

function messageDescriptor({ name, fields, reserved }: ProtoMessage): object {
  // Each `optional` field is the only member of a oneof of its own.
  const optional = fields.filter(needsOptional);
  return {
    name,
    field: fields.map((one) =>
      field(one.name, one.number, fullName(one.type), {
        jsonName: one.name,
        ...(one.label === 'repeated' && REPEATED),
        ...(optional.includes(one) && { proto3Optional: true, oneofIndex: optional.indexOf(one) }),
      }),
    ),
    oneofDecl: optional.map((one) => ({ name: `_${one.name}` })),
    reservedRange: reserved.map((start) => ({ start, end: start + 1 })),
  };
}

/** Encoded `FileDescriptorProto`s of the API, what it imports, and the health service. */
export function fileDescriptors({ services, messages }: ProtoPackage): Buffer[] {
  const api = {
    name: PROTO_FILE,
    package: PROTO_PACKAGE,
    dependency: [STRUCT_FILE],
    messageType: messages.map(messageDescriptor),
    service: [...services].map(([name, methods]) => ({
      name,
      method: methods.map(({ name, kind, request, response }) => ({
        name,
        inputType: fullName(request),
        outputType: fullName(response),
        ...(kind !== 'unary' && { serverStreaming: true }),
      })),
    })),
  };
  const { FileDescriptorProto: File } = descriptor;
  return [STRUCT, HEALTH, api].map((file) =>
    Buffer.from(File.encode(File.fromObject({ syntax: 'proto3', ...file })).finish()),
  );
}
