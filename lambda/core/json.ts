import { describe } from '../errors/index.js';
import { InvalidBody } from './errors.js';

/** A number with 16 digits or more before any point. Every integer of 15 digits is safe. */
const LONG_NUMBER = /(?:^|[:,[\s])-?\d{16}/;
/** Strings are matched too, so that the digits in them are passed over. */
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])(-?\d{16,})(?:\.0+)?(?![\d.eE])/g;

/**
 * `JSON.parse`, except that an integer which a `number` cannot hold, such as a 64-bit id, becomes a `bigint`. Throws
 * `InvalidBody` if the text is not JSON.
 */
export function parseJson(text: string): unknown {
  try {
    const rounded = JSON.parse(text);
    return LONG_NUMBER.test(text) ? withBigints(rounded, text) : rounded;
  } catch (error) {
    throw notJson(error);
  }
}

export function notJson(error: unknown): InvalidBody {
  return new InvalidBody(`the body is not JSON (${describe(error)})`);
}

type Parent = Record<PropertyKey, unknown>;

/**
 * On Node 20, `JSON.parse` does not show a number's digits. So `json` is parsed once more with its unsafe integers in
 * quotes. Where that gives a string and `rounded` has a number, the string has the digits.
 */
function withBigints(rounded: unknown, json: string): unknown {
  const quoted = json.replace(STRING_OR_LONG_INTEGER, (found, digits) =>
    digits && !Number.isSafeInteger(Number(digits)) ? `"${digits}"` : found,
  );
  const root = { value: rounded };
  // The list grows as it is read. Recursion would overflow the stack on a deeply nested body.
  const pairs: [Parent, Parent][] = [[root, { value: JSON.parse(quoted) }]];
  for (const [parent, twin] of pairs) {
    for (const key of Array.isArray(parent) ? parent.keys() : Object.keys(parent)) {
      const [value, exact] = [parent[key], twin[key]];
      if (typeof value === 'number' && typeof exact === 'string') parent[key] = BigInt(exact);
      else if (typeof value === 'object' && value !== null) pairs.push([value as Parent, exact as Parent]);
    }
  }
  return root.value;
}
