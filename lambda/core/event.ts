import type { SQSEvent, SQSMessageAttribute, SQSRecord } from 'aws-lambda';
import { property } from '../errors/index.js';
import { shown } from './checks.js';
import { type Delivery, type Group, isFirstReceive } from './delivery.js';
import { mapValues } from './map-values.js';
import type { Platform } from './platform.js';
import { type Attribute, SQS } from './sqs.js';

const USE_A_MAPPING = 'Trigger this function with an event source mapping on a queue whose name ends in .fifo.';
const PASS_IT_ON = 'Pass the event on as Lambda gave it. In a test, let simulate() make it.';

/** Lambda lets go of a batch once its visibility timeout has ended, so one that is later than this never came from it. */
const LATEST_DELIVERY_MS = 60_000;

const acceptedArn = new WeakMap<Platform, string>();

/** Throws unless the whole event is from an SQS FIFO queue. Lambda then acknowledges none of it. */
export function splitByGroup(event: SQSEvent): Group[] {
  if (!Array.isArray(event?.Records)) refuseShape(event);
  const groups = new Map<string, [Delivery, ...Delivery[]]>();
  for (const record of event.Records) {
    const delivery = toDelivery(record);
    const group = groups.get(delivery.groupId);
    if (group) group.push(delivery);
    else groups.set(delivery.groupId, [delivery]);
  }
  return [...groups.values()];
}

/** Throws if a message is from another queue, whose waits and dead letters would otherwise go to this one's. */
export function checkSource(groups: readonly Group[], platform: Platform): void {
  for (const group of groups) {
    for (const { record } of group) {
      if (record.eventSourceARN === acceptedArn.get(platform)) continue;
      checkArn(record.eventSourceARN, platform);
      acceptedArn.set(platform, record.eventSourceARN);
    }
  }
}

function checkArn(arn: string, { queueName, queueUrl = '' }: Platform): void {
  const [region, account, name] = arn.split(':').slice(-3);
  // A URL that does not show its region or account, as an emulator's may not, is not held to them.
  const ourRegion = queueUrl.match(/\bsqs(?:-fips)?\.([a-z-]+-\d+)\./)?.[1] ?? region;
  const ourAccount = queueUrl.match(/\/(\d{12})\//)?.[1] ?? account;
  if (name === queueName && region === ourRegion && account === ourAccount) return;
  refuseEvent(
    `it is from ${arn}, but the handler is set up for ${queueUrl || queueName}`,
    'Give each queue a function of its own, or correct UNJAM_QUEUE_URL.',
  );
}

/** What to tell someone who has pasted an old event into the console's Test tab, or into a test. */
export function savedEventWarning(groups: readonly Group[], { clock, limits }: Platform): string | undefined {
  const lateBefore = clock.now() - limits.visibilityTimeoutSeconds * 1000 - LATEST_DELIVERY_MS;
  const stale = groups.find((group) => {
    // A later receive does not show its time, but no queue keeps a message for longer than this.
    const receivedBy = isFirstReceive(group) ? group[0].firstReceivedAt : group[0].sentAt + SQS.retentionSeconds * 1000;
    return receivedBy < lateBefore;
  });
  if (!stale) return undefined;
  return (
    `this looks like a saved event: its message was first received at ${new Date(stale[0].firstReceivedAt).toJSON()}, ` +
    'so SQS may since have given it to another invocation. To try the function, send a message with `unjam send`, ' +
    'or run it with `unjam dev` or simulate()'
  );
}

function toDelivery(record: SQSRecord): Delivery {
  if (record?.eventSource !== 'aws:sqs') refuseSource(record);
  const { body, attributes: system } = record;
  const source = text('eventSourceARN', record.eventSourceARN);
  // A standard queue's messages can carry a group id too, so only the name tells.
  if (!source.endsWith('.fifo')) refuseEvent(`${source} is a standard queue`, USE_A_MAPPING);
  if (typeof body !== 'string' && body !== undefined) {
    refuseEvent(
      'the body of a record has already been parsed, and a dead letter needs its text',
      "Remove the middleware that parses it, such as Middy's eventNormalizer, and use the schema or parse option.",
    );
  }
  return {
    id: text('messageId', record.messageId),
    groupId: text('MessageGroupId', system?.MessageGroupId),
    sequenceNumber: system.SequenceNumber ?? '',
    deduplicationId: system.MessageDeduplicationId ?? '',
    body: body ?? text('body', body),
    attributes: mapValues(record.messageAttributes ?? {}, toAttribute),
    traceHeader: typeof system.AWSTraceHeader === 'string' ? system.AWSTraceHeader : undefined,
    receiptHandle: text('receiptHandle', record.receiptHandle),
    receiveCount: positive('ApproximateReceiveCount', system.ApproximateReceiveCount),
    sentAt: positive('SentTimestamp', system.SentTimestamp),
    firstReceivedAt: positive('ApproximateFirstReceiveTimestamp', system.ApproximateFirstReceiveTimestamp),
    record,
  };
}

/** Lambda gives binary values in base64, and a type can have a suffix, as in `Binary.gif`. */
function toAttribute(attribute: SQSMessageAttribute): Attribute {
  const DataType = text('dataType in a message attribute', attribute?.dataType);
  return DataType.startsWith('Binary')
    ? { DataType, BinaryValue: Buffer.from(attribute.binaryValue ?? '', 'base64') }
    : { DataType, StringValue: attribute.stringValue };
}

function text(name: string, value: unknown): string {
  return typeof value === 'string' && value !== '' ? value : refuseEvent(`a record has no ${name}`, PASS_IT_ON);
}

function positive(name: string, digits: string): number {
  const value = Number(digits);
  return value > 0 ? value : refuseEvent(`a record has no number for ${name}`, PASS_IT_ON);
}

function refuseShape(event: unknown): never {
  if (typeof event === 'string') refuseEvent('it is a string, not an object', PASS_IT_ON);
  if (Array.isArray(event)) refuseEvent('it is a bare list, as an EventBridge pipe sends', USE_A_MAPPING);
  if (property(event, 'DurableExecutionArn')) {
    refuseEvent(
      'it is for a durable function, which replays work that the handler would count as attempts',
      'Deploy the handler in a function without durableConfig.',
    );
  }
  if (property(event, 'Messages')) refuseEvent('it is the reply of ReceiveMessage, not an event', USE_A_MAPPING);
  if (property(event, 'messageId')) refuseEvent('it is one record, not an event with Records', PASS_IT_ON);
  refuseEvent('it has no Records array', USE_A_MAPPING);
}

function refuseSource(record: unknown): never {
  // SNS alone spells it with a capital.
  const source = property(record, 'eventSource') ?? property(record, 'EventSource');
  refuseEvent(`the eventSource of a record is ${shown(source)}, not "aws:sqs"`, USE_A_MAPPING);
}

function refuseEvent(why: string, fix: string): never {
  throw new Error(`The handler cannot take this event: ${why}. Nothing was run or acknowledged. ${fix}`);
}
