import type { Attribute, Attributes } from '../../lambda/core/sqs.js';
import { safeJson } from '../../lambda/core/text.js';
import type { WireMessage } from '../producer/message.js';
import { MOST_DEPTH } from './records.js';

type WrittenAttribute = string | (Omit<Attribute, 'BinaryValue'> & { readonly BinaryValue?: string | undefined });

/** A line that `parseMessage` reads back as the very same message. `deadLetter` is a note for whoever mends it. */
export function messageLine({ groupId, body, deduplicationId, attributes }: WireMessage, deadLetter?: object): string {
  return safeJson({ groupId, body: editable(body), deduplicationId, attributes: written(attributes), deadLetter });
}

/** Attributes as a file holds them: plain text as it is, anything else in SQS's form with its bytes in base64. */
export function written(attributes: Attributes = {}): Record<string, WrittenAttribute> | undefined {
  const entries = Object.entries(attributes).map(([name, { DataType, StringValue, BinaryValue }]) => [
    name,
    DataType === 'String'
      ? StringValue
      : { DataType, StringValue, BinaryValue: BinaryValue && Buffer.from(BinaryValue).toString('base64') },
  ]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** JSON is easier to mend outside a string, but may stand there only if writing it again gives the same bytes. */
function editable(body: string): unknown {
  if (!/^[[{]/.test(body) || body.split(/[[{]/, MOST_DEPTH).length === MOST_DEPTH) return body;
  try {
    const value: unknown = JSON.parse(body);
    return safeJson(value) === body ? value : body;
  } catch {
    return body;
  }
}
