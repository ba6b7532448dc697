// Anything can be thrown: null, a string, a revoked proxy, an error whose getters throw. Nothing here throws in turn.

const MAX_CAUSES = 10;
const MAX_ERRORS = 50;
const MAX_TEXT = 1_000;
const MAX_LABEL = 60;
const MAX_FRAMES = 10;

/** V8 quotes the input in its JSON errors, and the input is usually the message body. */
const QUOTED_JSON = /^(?:Unexpected token '.+?', )?(?:\.\.\.)?".*"(?:\.\.\.)? is not valid JSON$/s;

/** Where a thrown object says what went wrong. The later ones are usual in an API's reply that was thrown as it came. */
const MESSAGE_FIELDS = ['message', 'errorMessage', 'error.message', 'error', 'reason', 'statusText'];
const CODE_FIELDS = ['code', 'errorCode', 'error.code'];
/** As in fetch's `Response`, http-errors, axios, got and the AWS SDK. */
const STATUS_FIELDS = ['status', 'statusCode', 'response.status', 'response.statusCode', '$metadata.httpStatusCode'];

export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** The value at a path such as `response.status`, if there is one. */
export function property(value: unknown, path: string): unknown {
  const step = (from: unknown, name: string): unknown => (from as Record<string, unknown> | undefined)?.[name];
  return orElse(() => path.split('.').reduce(step, value), undefined);
}

export function textOf(value: unknown, path: string): string {
  const text = property(value, path);
  return typeof text === 'string' ? text : '';
}

export function shortened(text: string, max = MAX_TEXT): string {
  return text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

export function httpStatusOf(error: unknown): number | undefined {
  return STATUS_FIELDS.map((path) => property(error, path)).find((value) => typeof value === 'number');
}

/** The error, its cause, and so on. */
export function causeChain(error: unknown): unknown[] {
  const chain = [error];
  while (chain.length < MAX_CAUSES) {
    const cause = property(chain.at(-1), 'cause');
    if (cause === undefined || chain.includes(cause)) break;
    chain.push(cause);
  }
  return chain;
}

/** What an `AggregateError` holds. Other errors have a list called `errors` too, but of fields, with their values. */
export function membersOf(error: unknown): readonly unknown[] {
  return orElse(() => {
    const isAggregate = error instanceof AggregateError || textOf(error, 'name') === 'AggregateError';
    const members = isAggregate && property(error, 'errors');
    return Array.isArray(members) ? [...members] : [];
  }, []);
}

/** The error, its causes, the members of any `AggregateError` among them, their causes, and so on. */
export function errorsIn(error: unknown): unknown[] {
  const found = new Set(causeChain(error));
  // A set's iterator also visits what is added on the way.
  for (const one of found) {
    for (const member of membersOf(one)) {
      if (found.size >= MAX_ERRORS) return [...found];
      for (const link of causeChain(member)) found.add(link);
    }
  }
  return [...found];
}

/**
 * `Name: message (code 23505)`, then its members in brackets, then its causes. Other fields are left out, since they
 * often hold the request or the body.
 */
export function describe(error: unknown): string {
  const unsaid = new Set(errorsIn(error));
  const describeChain = (first: unknown): string =>
    causeChain(first)
      .filter((link) => unsaid.delete(link))
      .map((link) => {
        const members = new Set(membersOf(link).slice(0, MAX_ERRORS).map(describeChain).filter(Boolean));
        return members.size > 0 ? `${describeOne(link)} [${[...members].join(' | ')}]` : describeOne(link);
      })
      .join('; caused by ');
  return shortened(describeChain(error));
}

function describeOne(error: unknown): string {
  if (Object(error) !== error) return shortened(String(error)) || 'an empty string';
  const given = textOf(error, 'name');
  // Most subclasses do not set `name`.
  const name = given && given !== 'Error' ? given : textOf(error, 'constructor.name') || 'Error';
  const message = MESSAGE_FIELDS.map((path) => textOf(error, path)).find(Boolean);
  const said = message ? `${name}: ${message.replace(QUOTED_JSON, 'not valid JSON')}` : name;

  const code = CODE_FIELDS.map((path) => property(error, path)).find(isLabel);
  const labels = Object.entries({ code, status: httpStatusOf(error) })
    .filter(([, value]) => value !== undefined && !said.split(/\W/).includes(String(value)))
    .map(([label, value]) => `${label} ${shortened(String(value), MAX_LABEL)}`);
  const note = labels.join(', ') || (said === 'Object' ? fieldNames(error) : '');
  return note ? `${shortened(said, MAX_TEXT - note.length - ' ()'.length)} (${note})` : shortened(said);
}

const isLabel = (value: unknown): boolean => typeof value === 'number' || (typeof value === 'string' && value !== '');

/** The last resort for a plain object. The names of its fields tell where it was thrown, and their values stay private. */
function fieldNames(error: unknown): string {
  const names = orElse(() => Object.keys(Object(error)), []);
  return names.length > 0 ? `fields ${shortened(names.join(', '), MAX_LABEL)}` : '';
}

export function stackFrames(error: unknown): string | undefined {
  const frames = textOf(error, 'stack').match(/^ {4}at .{1,300}/gm) ?? [];
  return frames.slice(0, MAX_FRAMES).join('\n') || undefined;
}
