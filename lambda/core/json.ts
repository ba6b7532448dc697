import { describe } from '../errors/index.js';
import { InvalidBody } from './errors.js';

/** A number with 16 digits or more before any point. Every integer of 15 digits is safe. */
const LONG_NUMBER = /(?:^|[:,[\s])-?\d{16}/;

/**
 * `JSON.parse`, except that an integer which a `number` cannot hold, such as a 64-bit id, becomes a `bigint`. Throws
 * `InvalidBody` if the text is not JSON.
 */
export function parseJson(text: string): unknown {
  const rounded = parsedBy(JSON.parse, text);
  if (!LONG_NUMBER.test(text)) return rounded;
  // Few bodies need it. Bundlers follow `require` as they do `import()`, which Jest cannot run.
  const { parseExactly }: typeof import('./exact-json.js') = require('./exact-json.js');
  return parsedBy(parseExactly, text);
}

export function notJson(error: unknown): InvalidBody {
  return new InvalidBody(`the body is not JSON (${describe(error)})`);
}

function parsedBy(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    throw notJson(error);
  }
}
