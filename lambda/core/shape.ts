import { orElse } from '../errors/index.js';
import type { Row } from './ledger.js';

type Test = (value: unknown) => boolean;

/** A test for each field of a stored value. Fields that it does not name, as a later release may add, are let through. */
export type Shape<T> = { readonly [Field in keyof T]-?: Test };

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

export const count: Test = (value) => typeof value === 'number' && value >= 0;
export const text: Test = (value) => typeof value === 'string';
export const oneOf =
  (...allowed: readonly unknown[]): Test =>
  (value) =>
    allowed.includes(value);
export const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
export const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
export const recordOf =
  (test: Test): Test =>
  (value) =>
    isObject(value) && Object.values(value).every(test);

export function object<T>(shape: Shape<T>): Test {
  const names = Object.keys(shape) as (keyof T & string)[];
  return (value) => isObject(value) && names.every((name) => shape[name](value[name]));
}

/** What a row holds, or `undefined` if there is no row or it is damaged. Anyone with access can edit a table. */
export function parseRow<T>(row: Row | undefined, shape: Shape<T>): T | undefined {
  return parseJsonAs(row?.json, shape);
}

export function parseJsonAs<T>(json: string | undefined, shape: Shape<T>): T | undefined {
  const value: unknown = json && orElse(() => JSON.parse(json), undefined);
  return object(shape)(value) ? (value as T) : undefined;
}
