import { mapValues } from '../../lambda/core/map-values.js';
import type { Attribute, Attributes } from '../../lambda/core/sqs.js';
import { safeJson } from '../../lambda/core/text.js';
import type { WireMessage } from '../producer/message.js';
import { MOST_DEPTH } from './records.js';

type WrittenAttribute = string | (Omit<Attribute, 'BinaryValue'> & { readonly BinaryValue?: string | undefined });

/** What a line says about its message. None of it is sent. */
export interface Notes {
  /** The name of the queue that the message belongs to. */
  readonly queue?: string | undefined;
  /** Why it was dead-lettered, for whoever mends it. */
  readonly deadLetter?: object | undefined;
}

export interface FileMessage extends WireMessage, Notes {
  /** Where it begins in the user's file. */
  readonly line: number;
  /** The id that SQS gave it, if it was saved from a receive or an event. */
  readonly messageId?: string | undefined;
}

interface LineFields extends Omit<WireMessage, 'attributes'>, Notes {
  readonly attributes: Record<string, WrittenAttribute> | undefined;
}

/** A line that is read back as the very same message. */
export function messageLine(message: WireMessage, notes: Notes = {}): string {
  return safeJson({ ...fieldsOf(message, notes), body: editable(message.body) });
}

/** The fields of a line, with the body as a string. `JSON.parse` reads these without loss. */
export function fieldsOf(message: WireMessage, { queue, deadLetter }: Notes): LineFields {
  const { groupId, body, deduplicationId, attributes, traceHeader } = message;
  return { groupId, body, deduplicationId, attributes: written(attributes), traceHeader, queue, deadLetter };
}

/** Undoes `fieldsOf`. It checks nothing, so it is only for what this process wrote. */
export function fromFields(fields: LineFields, line: number): FileMessage {
  const attribute = (value: WrittenAttribute): Attribute =>
    typeof value === 'string'
      ? { DataType: 'String', StringValue: value }
      : { ...value, BinaryValue: value.BinaryValue ? Buffer.from(value.BinaryValue, 'base64') : undefined };
  return { ...fields, line, attributes: fields.attributes && mapValues(fields.attributes, attribute) };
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
