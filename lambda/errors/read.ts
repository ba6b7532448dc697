// Anything can be thrown: null, a string, a revoked proxy, an error whose getters throw. Nothing here throws in turn.

export const MAX_TEXT = 1_000;

/** As in fetch's `Response`, http-errors, axios, got and the AWS SDK. */
const STATUS_FIELDS = [
  'status',
  'statusCode',
  'httpStatus',
  'response.status',
  'response.statusCode',
  '$metadata.httpStatusCode',
];

export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** The value at a path such as `response.status`, if there is one. */
export function property(value: unknown, path: string): unknown {
  const dot = path.indexOf('.');
  if (dot >= 0) return property(property(value, path.slice(0, dot)), path.slice(dot + 1));
  return orElse(() => (value as Record<string, unknown> | undefined)?.[path], undefined);
}

export function textOf(value: unknown, path: string): string {
  const text = property(value, path);
  return typeof text === 'string' ? text : '';
}

export function shortened(text: string, max = MAX_TEXT): string {
  return text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

export function httpStatusOf(error: unknown): number | undefined {
  const isStatus = (value: unknown): boolean =>
    typeof value === 'number' || (typeof value === 'string' && /^\d{3}$/.test(value));
  const status = STATUS_FIELDS.map((path) => property(error, path)).find(isStatus);
  return status === undefined ? undefined : Number(status);
}

/** Most subclasses do not set `name`, so the class tells more. */
export function nameOf(error: unknown): string {
  const given = textOf(error, 'name');
  return shortened(given && given !== 'Error' ? given : textOf(error, 'constructor.name') || 'Error');
}
