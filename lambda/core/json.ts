import { describe } from '../errors/index.js';
import { InvalidBody } from './errors.js';

/** A number with 16 digits or more before any point. Every integer of 15 digits is safe. */
const LONG_NUMBER = /(?:^|[:,[\s])-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const INTEGER = /^(-?\d+)(?:\.0+)?$/;

/**
 * `JSON.parse`, except that an integer which a `number` cannot hold, such as a 64-bit id, becomes a `bigint`. Throws
 * `InvalidBody` if the text is not JSON.
 */
export function parseJson(text: string): unknown {
  try {
    const rounded = JSON.parse(text);
    return LONG_NUMBER.test(text) ? parseExactly(text) : rounded;
  } catch (error) {
    throw notJson(error);
  }
}

export function notJson(error: unknown): InvalidBody {
  return new InvalidBody(`the body is not JSON (${describe(error)})`);
}

/**
 * On Node 20, `JSON.parse` does not show a number's digits. So the numbers are taken out of the valid `json` first, and
 * put back afterwards: `{"id":9007199254740993,"cents":5}` is parsed as `{"id":0,"cents":1}`, their places in a list.
 */
function parseExactly(json: string): unknown {
  const numbers: (number | bigint)[] = [];
  const withPlaces = json.replace(STRING_OR_NUMBER, (found, digits) =>
    digits ? String(numbers.push(toNumber(digits)) - 1) : found,
  );
  return JSON.parse(withPlaces, (_, value) => (typeof value === 'number' ? numbers[value] : value));
}

function toNumber(digits: string): number | bigint {
  const integer = digits.match(INTEGER)?.[1];
  return integer && !Number.isSafeInteger(Number(integer)) ? BigInt(integer) : Number(digits);
}
