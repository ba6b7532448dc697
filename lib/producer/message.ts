import { types } from 'node:util';
import { mapValues } from '../../lambda/core/map-values.js';
import type { Attribute, Attributes } from '../../lambda/core/sqs.js';
import { safeJson } from '../../lambda/core/text.js';
import { type Problem, problemWith } from '../sqs/validate.js';
import { jsonBody, kindOf } from './json-body.js';

/** Text, numbers and bytes become the types String, Number and Binary. Use SQS's own form for a custom type. */
export type AttributeValue = string | number | bigint | Uint8Array | Attribute;

export interface OutgoingMessage {
  readonly groupId: string;
  /** Text is sent as it is, and an object as JSON, with every digit of a `bigint`. */
  readonly body: string | object;
  /** @default a random id, or none when the queue deduplicates by content */
  readonly deduplicationId?: string | undefined;
  readonly attributes?: Readonly<Record<string, AttributeValue>> | undefined;
  /** An X-Ray trace header, which SQS keeps as `AWSTraceHeader`. */
  readonly traceHeader?: string | undefined;
}

/** A message as it goes to SQS. It gets its deduplication id before its first call, and keeps it. */
export interface WireMessage {
  readonly groupId: string;
  readonly body: string;
  deduplicationId?: string | undefined;
  readonly attributes?: Attributes | undefined;
  readonly traceHeader?: string | undefined;
}

type Prepared = { readonly wire: WireMessage } | { readonly problem: Problem };

/** Makes a checked copy, so that the caller is free to reuse its object. */
export function prepare(message: OutgoingMessage): Prepared {
  try {
    const { groupId, body, deduplicationId, attributes, traceHeader } = message;
    const wire: WireMessage = {
      groupId: text('groupId', groupId),
      body: typeof body === 'string' ? body : jsonBody(body),
      ...(deduplicationId !== undefined && { deduplicationId: text('deduplicationId', deduplicationId) }),
      ...(attributes && { attributes: allTyped(attributes) }),
      ...(traceHeader !== undefined && { traceHeader: text('traceHeader', traceHeader) }),
    };
    const problem = problemWith(wire);
    return problem ? { problem } : { wire };
  } catch (error) {
    return { problem: { code: 'InvalidParameterValue', message: (error as Error).message } };
  }
}

function text(name: string, value: unknown): string {
  if (typeof value === 'string') return value;
  throw new TypeError(`${name} is ${kindOf(value)}. It must be a string.`);
}

function allTyped(attributes: Readonly<Record<string, AttributeValue>>): Attributes {
  if (typeof attributes !== 'object' || Symbol.iterator in attributes) {
    throw new TypeError(`attributes is ${kindOf(attributes)}. It must be a plain object.`);
  }
  return mapValues(attributes, (value, name) => typed(name, value));
}

function typed(name: string, value: AttributeValue): Attribute {
  if (typeof value === 'string') return { DataType: 'String', StringValue: value };
  if (typeof value === 'number' || typeof value === 'bigint') return { DataType: 'Number', StringValue: String(value) };
  const attribute: Attribute | undefined = types.isUint8Array(value)
    ? { DataType: 'Binary', BinaryValue: value }
    : value;
  if (!attribute?.DataType) {
    throw new TypeError(
      `Attribute ${safeJson(name)} is ${kindOf(value)}. It must be a string, a number, bytes or { DataType, … }.`,
    );
  }
  const { DataType, StringValue, BinaryValue } = attribute;
  if (BinaryValue !== undefined && !types.isUint8Array(BinaryValue)) {
    throw new TypeError(`The BinaryValue of ${safeJson(name)} is ${kindOf(BinaryValue)}. It must be a Uint8Array.`);
  }
  return {
    DataType,
    ...(StringValue !== undefined && { StringValue: text(`The StringValue of ${safeJson(name)}`, StringValue) }),
    ...(BinaryValue && { BinaryValue: new Uint8Array(BinaryValue) }),
  };
}
