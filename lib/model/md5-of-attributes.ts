import { createHash } from 'node:crypto';
import type { Attributes } from '../../lambda/core/sqs.js';

/** SQS's checksum: for each attribute by name, its name, type, a transport byte and value, each with its length. */
export function md5OfAttributes(attributes: Attributes): string | undefined {
  const sorted = Object.entries(attributes).sort(([a], [b]) => (a < b ? -1 : 1));
  if (sorted.length === 0) return undefined;
  const hash = createHash('md5');
  const add = (value: string | Uint8Array): void => {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(Buffer.byteLength(value));
    hash.update(length).update(value);
  };
  for (const [name, { DataType = '', StringValue = '', BinaryValue }] of sorted) {
    add(name);
    add(DataType);
    hash.update(Uint8Array.of(BinaryValue ? 2 : 1));
    add(BinaryValue ?? StringValue);
  }
  return hash.digest('hex');
}
