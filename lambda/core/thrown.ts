// Anything can be thrown: null, a string, a revoked proxy, an error whose getters throw. Nothing here throws in turn.

const MAX_CAUSES = 10;
const MAX_TEXT = 1_000;
const MAX_FRAMES = 10;

/** V8 quotes the input in its JSON errors, and the input is usually the message body. */
const QUOTED_JSON = /^(?:Unexpected token '.+?', )?(?:\.\.\.)?".*"(?:\.\.\.)? is not valid JSON$/s;

export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function property(value: unknown, name: string): unknown {
  return orElse(() => (value as Record<string, unknown>)[name], undefined);
}

function textOf(value: unknown, name: string): string {
  const text = property(value, name);
  return typeof text === 'string' ? text : '';
}

export function shortened(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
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

function describeOne(error: unknown): string {
  if (Object(error) !== error) return shortened(String(error)) || 'an empty string';
  const given = textOf(error, 'name');
  // Most subclasses do not set `name`.
  const name = given && given !== 'Error' ? given : textOf(property(error, 'constructor'), 'name') || 'Error';
  const message = shortened(textOf(error, 'message').replace(QUOTED_JSON, 'not valid JSON') || textOf(error, 'code'));
  return message ? `${name}: ${message}` : name;
}

/** `Name: message`, then its causes. Other fields are left out, since they often hold the request or the body. */
export function describe(error: unknown): string {
  return shortened(causeChain(error).map(describeOne).join('; caused by '));
}

export function stackFrames(error: unknown): string | undefined {
  const frames = textOf(error, 'stack').match(/^ {4}at .{1,300}/gm) ?? [];
  return frames.slice(0, MAX_FRAMES).join('\n') || undefined;
}
