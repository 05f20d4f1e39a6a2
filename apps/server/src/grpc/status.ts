import { Metadata, status, type StatusObject } from '@grpc/grpc-js';
import protobuf from 'protobufjs/minimal.js';
import { problemOf, PROTO_PACKAGE, type ProtoMessage } from '#lib/api';
import { excerpt } from '#lib/json';
import type { Refusal, RefusalCode } from '#lib/rules';
import { encode, tag } from './codec.js';

const STATUSES: Record<RefusalCode, status> = {
  invalid: status.INVALID_ARGUMENT,
  unauthenticated: status.UNAUTHENTICATED,
  forbidden: status.PERMISSION_DENIED,
  not_found: status.NOT_FOUND,
  conflict: status.FAILED_PRECONDITION,
  key_reused: status.ALREADY_EXISTS,
  version_mismatch: status.ABORTED,
  over_limit: status.OUT_OF_RANGE,
  overloaded: status.RESOURCE_EXHAUSTED,
  internal: status.INTERNAL,
  damaged: status.DATA_LOSS,
  unavailable: status.UNAVAILABLE,
};

/** Most clients drop trailers of more than 8 KiB, and with them the whole status. These two keep ours below that. */
const LONGEST_MESSAGE = 300;
const LARGEST_PROBLEM = 2400;

/** The problem travels as the detail of a `google.rpc.Status`, and its code also as the trailer `muster-code`. */
export function statusOf(refusal: Refusal, problemType: ProtoMessage): StatusObject {
  const code = STATUSES[refusal.code];
  // Through a buffer, since half of a surrogate pair cannot be written in a trailer.
  const message = Buffer.from(excerpt(refusal.message, LONGEST_MESSAGE));
  const whole = { ...problemOf(refusal), details: refusal.details };
  const brief = { ...whole, detail: message.toString() };
  const problem =
    [whole, brief].map((one) => encode(problemType, one)).find((bytes) => bytes.length <= LARGEST_PROBLEM) ??
    encode(problemType, { ...brief, details: undefined });

  const writer = protobuf.Writer.create();
  tag(tag(writer, 1, 0).int32(code), 2).bytes(message);
  tag(tag(writer, 3).fork(), 1).string(`type.googleapis.com/${PROTO_PACKAGE}.${problemType.name}`);
  tag(writer, 2).bytes(problem).ldelim();

  const metadata = new Metadata();
  metadata.set('muster-code', refusal.code);
  metadata.set('grpc-status-details-bin', Buffer.from(writer.finish()));
  return { code, details: message.toString(), metadata };
}
