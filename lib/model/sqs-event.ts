import { hash } from 'node:crypto';
import type { SQSEvent, SQSMessageAttribute, SQSRecord } from 'aws-lambda';
import { type Attribute, messageBytes } from '../../lambda/core/sqs.js';
import { md5OfAttributes } from './md5-of-attributes.js';
import { REGION, type ReceivedMessage, systemAttributes } from './message.js';

/** Lambda's cap on an invocation's payload, metadata included. */
const PAYLOAD_BYTES = 6 * 1024 * 1024;
/** Ten messages of this size fit without being measured, even if JSON makes six bytes of each one. */
const SMALL_BYTES = 64 * 1024;

function toLambdaAttribute({ DataType = '', StringValue, BinaryValue }: Attribute): SQSMessageAttribute {
  const value = BinaryValue
    ? { binaryValue: Buffer.from(BinaryValue).toString('base64') }
    : { stringValue: StringValue };
  return { ...value, stringListValues: [], binaryListValues: [], dataType: DataType };
}

function toRecord(message: ReceivedMessage, queueArn: string): SQSRecord {
  const attributes = Object.entries(message.attributes);
  return {
    messageId: message.id,
    receiptHandle: message.receiptHandle,
    body: message.body,
    attributes: systemAttributes(message),
    messageAttributes: Object.fromEntries(attributes.map(([name, value]) => [name, toLambdaAttribute(value)])),
    ...(attributes.length > 0 && { md5OfMessageAttributes: md5OfAttributes(message.attributes) }),
    md5OfBody: hash('md5', message.body),
    eventSource: 'aws:sqs',
    eventSourceARN: queueArn,
    awsRegion: REGION,
  };
}

/** The event that Lambda builds from as many of these messages, from the first, as fit its payload. */
export function toEvent(messages: readonly ReceivedMessage[], queueArn: string): SQSEvent {
  const records = messages.map((message) => toRecord(message, queueArn));
  if (messages.every(({ body, attributes }) => messageBytes(body, attributes) < SMALL_BYTES))
    return { Records: records };

  const event: SQSEvent = { Records: [] };
  let bytes = JSON.stringify(event).length;
  for (const record of records) {
    bytes += Buffer.byteLength(JSON.stringify(record)) + ','.length;
    if (bytes > PAYLOAD_BYTES) break;
    event.Records.push(record);
  }
  return event;
}

/**
 * The messages that Lambda deletes after this response: all that it does not list, even behind a listed one of the
 * same group. One identifier that is missing or unknown fails the whole batch.
 */
export function acknowledged<T extends { readonly id: string }>(messages: readonly T[], response: unknown): T[] {
  const failures = (response as { batchItemFailures?: unknown } | null | undefined)?.batchItemFailures ?? [];
  if (!Array.isArray(failures)) return [];
  const listed = new Set(failures.map((failure) => failure?.itemIdentifier));
  const others = messages.filter(({ id }) => !listed.has(id));
  return others.length + listed.size === messages.length ? others : [];
}
