import { parse } from 'lossless-json';

const INTEGER = /^(-?\d+)(?:\.0+)?$/;

/** As `JSON.parse`, which on Node 20 cannot show the digits of a number, but an unsafe integer becomes a `bigint`. */
export function parseExactly(text: string): unknown {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

function parseNumber(digits: string): number | bigint {
  const integer = digits.match(INTEGER)?.[1];
  return integer && !Number.isSafeInteger(Number(integer)) ? BigInt(integer) : Number(digits);
}
