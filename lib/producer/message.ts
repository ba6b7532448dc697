import { types } from 'node:util';
import { mapValues } from '../../lambda/core/map-values.js';
import type { Attribute, Attributes } from '../../lambda/core/sqs.js';
import { safeJson } from '../../lambda/core/text.js';
import { type Problem, problemWith, quoted } from '../sqs/validate.js';

/** Text, a number and bytes become the types String, Number and Binary. Use SQS's own form for a custom type. */
export type AttributeValue = string | number | Uint8Array | Attribute;

export interface OutgoingMessage {
  readonly groupId: string;
  /** Text is sent as it is, and an object as JSON. */
  readonly body: string | object;
  /** @default a random id, or none when the queue deduplicates by content */
  readonly deduplicationId?: string | undefined;
  readonly attributes?: Readonly<Record<string, AttributeValue>> | undefined;
}

/** A message as it goes to SQS. It gets its deduplication id before its first call, and keeps it. */
export interface WireMessage {
  readonly groupId: string;
  readonly body: string;
  deduplicationId?: string | undefined;
  readonly attributes?: Attributes | undefined;
}

type Prepared = { readonly wire: WireMessage } | { readonly problem: Problem };

/** Makes a checked copy, so that the caller is free to reuse its object. */
export function prepare(message: OutgoingMessage): Prepared {
  try {
    const { groupId, body, deduplicationId, attributes } = message;
    const wire: WireMessage = {
      groupId: text('groupId', groupId),
      body: typeof body === 'string' ? body : json(body),
      ...(deduplicationId !== undefined && { deduplicationId: text('deduplicationId', deduplicationId) }),
      ...(attributes && { attributes: allTyped(attributes) }),
    };
    const problem = problemWith(wire);
    return problem ? { problem } : { wire };
  } catch (error) {
    return { problem: { code: 'InvalidParameterValue', message: (error as Error).message } };
  }
}

const kindOf = (value: unknown): string =>
  value === null || value === undefined ? String(value) : `of type ${value.constructor?.name ?? 'Object'}`;

function text(name: string, value: unknown): string {
  if (typeof value === 'string') return value;
  throw new TypeError(`${name} is ${kindOf(value)}. It must be a string.`);
}

/** `JSON.stringify` quietly turns these into `{}` or a list of bytes. */
const OPAQUE = [
  ArrayBuffer.isView,
  types.isAnyArrayBuffer,
  types.isMap,
  types.isSet,
  types.isPromise,
  types.isNativeError,
];
const isOpaque = (value: unknown): boolean => typeof value === 'object' && OPAQUE.some((is) => is(value));

function json(body: unknown): string {
  if (typeof body === 'object' && body !== null && !isOpaque(body) && JSON.stringify(body, refuseLoss)) {
    return safeJson(body);
  }
  throw new TypeError(`body is ${kindOf(body)}. It must be a string, or an object that can be written as JSON.`);
}

function refuseLoss(key: string, value: unknown): unknown {
  const lost = typeof value === 'number' ? !Number.isFinite(value) : typeof value === 'bigint' || isOpaque(value);
  if (!lost) return value;
  const found = typeof value === 'number' ? value : kindOf(value);
  throw new TypeError(`${quoted(key)} in body is ${found}, which JSON cannot hold. Convert it first.`);
}

function allTyped(attributes: Readonly<Record<string, AttributeValue>>): Attributes {
  if (typeof attributes !== 'object' || Symbol.iterator in attributes) {
    throw new TypeError(`attributes is ${kindOf(attributes)}. It must be a plain object.`);
  }
  return mapValues(attributes, (value, name) => typed(name, value));
}

function typed(name: string, value: AttributeValue): Attribute {
  if (typeof value === 'string') return { DataType: 'String', StringValue: value };
  if (typeof value === 'number') return { DataType: 'Number', StringValue: String(value) };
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
