import { randomUUID } from 'node:crypto';
import { types } from 'node:util';
import { escapeUnsafe } from '../../lambda/core/text.js';
import { quoted } from '../sqs/validate.js';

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

/** Node 20 has no `JSON.rawJSON`. So a bigint is first written as a string with this mark, which is then unwrapped. */
const BIGINT_MARK = randomUUID();
const MARKED_BIGINT = new RegExp(`"${BIGINT_MARK}(-?\\d+)"`, 'g');

/** An object as JSON, with every digit of each bigint. It throws rather than lose anything. */
export function jsonBody(body: unknown): string {
  const json = typeof body === 'object' && body !== null && !isOpaque(body) && JSON.stringify(body, withoutLoss);
  if (json) return escapeUnsafe(json).replace(MARKED_BIGINT, '$1');
  throw new TypeError(`body is ${kindOf(body)}. It must be a string, or an object that can be written as JSON.`);
}

function withoutLoss(key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return BIGINT_MARK + value;
  if (typeof value === 'number' ? Number.isFinite(value) : !isOpaque(value)) return value;
  const found = typeof value === 'number' ? value : kindOf(value);
  throw new TypeError(`${quoted(key)} in body is ${found}, which JSON cannot hold. Convert it first.`);
}

export const kindOf = (value: unknown): string =>
  value === null || value === undefined ? String(value) : `of type ${value.constructor?.name ?? 'Object'}`;
