import type { SQSEvent, SQSMessageAttribute, SQSRecord } from 'aws-lambda';
import { mapValues } from './map-values.js';
import type { Attribute, Attributes } from './sqs.js';

/** One receive of one message. It is a copy, so that nothing the user's function does to `record` alters its fate. */
export interface Delivery {
  readonly id: string;
  readonly groupId: string;
  readonly body: string;
  readonly attributes: Attributes;
  readonly receiptHandle: string;
  readonly receiveCount: number;
  readonly sentAt: number;
  readonly firstReceivedAt: number;
  readonly record: SQSRecord;
}

/** Messages of one group, in order: a head and its followers. */
export type Group = readonly [Delivery, ...Delivery[]];

export function followersOf(group: Group): Group | undefined {
  return group.length > 1 ? (group.slice(1) as readonly Delivery[] as Group) : undefined;
}

export function isFirstReceive(group: Group): boolean {
  return group.every(({ receiveCount }) => receiveCount === 1);
}

/** Throws unless the whole event is from an SQS FIFO queue. Lambda then acknowledges none of it. */
export function splitByGroup(event: SQSEvent): Group[] {
  if (!Array.isArray(event?.Records)) refuseEvent('it has no Records array');
  const groups = new Map<string, [Delivery, ...Delivery[]]>();
  for (const record of event.Records) {
    const delivery = toDelivery(record);
    const group = groups.get(delivery.groupId);
    if (group) group.push(delivery);
    else groups.set(delivery.groupId, [delivery]);
  }
  return [...groups.values()];
}

function toDelivery(record: SQSRecord): Delivery {
  if (record?.eventSource !== 'aws:sqs') refuseEvent('the eventSource of a record is not "aws:sqs"');
  const { messageId: id, body, receiptHandle, attributes: system, eventSourceARN: source } = record;
  // A standard queue's messages can carry a group id too, so only the name tells.
  if (!source?.endsWith('.fifo')) refuseEvent(`${source} is a standard queue`);
  if (!id || !receiptHandle || typeof body !== 'string') refuseEvent('a record lacks messageId, receiptHandle or body');
  if (!system?.MessageGroupId) refuseEvent('a record has no MessageGroupId');
  return {
    id,
    groupId: system.MessageGroupId,
    body,
    attributes: toAttributes(record.messageAttributes),
    receiptHandle,
    receiveCount: positive('ApproximateReceiveCount', system.ApproximateReceiveCount),
    sentAt: positive('SentTimestamp', system.SentTimestamp),
    firstReceivedAt: positive('ApproximateFirstReceiveTimestamp', system.ApproximateFirstReceiveTimestamp),
    record,
  };
}

function positive(name: string, text: string): number {
  const value = Number(text);
  return value > 0 ? value : refuseEvent(`a record has no number for ${name}`);
}

function toAttributes(attributes: SQSRecord['messageAttributes'] | undefined): Attributes {
  return mapValues(attributes ?? {}, toAttribute);
}

/** Lambda gives binary values in base64, and a type can have a suffix, as in `Binary.gif`. */
function toAttribute({ dataType, stringValue, binaryValue }: SQSMessageAttribute): Attribute {
  return dataType.startsWith('Binary')
    ? { DataType: dataType, BinaryValue: Buffer.from(binaryValue ?? '', 'base64') }
    : { DataType: dataType, StringValue: stringValue };
}

function refuseEvent(why: string): never {
  throw new Error(
    `This event is not from an SQS FIFO queue: ${why}. Nothing was run or acknowledged. ` +
      'Trigger this function with an event source mapping on a queue whose name ends in .fifo.',
  );
}
