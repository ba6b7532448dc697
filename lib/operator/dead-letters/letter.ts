import type { Message } from '@aws-sdk/client-sqs';
import { mapValues } from '../../../lambda/core/map-values.js';
import type { Attributes } from '../../../lambda/core/sqs.js';
import { forwardedTraceHeader } from '../../../lambda/core/trace-header.js';
import { VERDICT_ATTRIBUTE, type Verdict, withoutVerdict } from '../../../lambda/core/verdict.js';
import { orElse } from '../../../lambda/errors/index.js';
import { queueNameInArn } from '../../sqs/queue-url.js';

/** A message of the dead-letter queue, as one receive gave it. */
export interface Letter {
  readonly id: string;
  /** Its id on the source queue, by which the ledger and the logs know it. */
  readonly sourceId: string;
  readonly receiptHandle: string;
  readonly groupId: string;
  readonly body: string;
  /** The sender's own. */
  readonly attributes: Attributes;
  readonly traceHeader: string | undefined;
  /** Epoch milliseconds, by SQS's clock. */
  readonly arrivedAt: number;
  /** The redrive policy moved it, not the handler. */
  readonly movedBySqs: boolean;
  readonly verdict: Verdict | undefined;
  /** The name of the queue that it came from. One that had no room for its verdict does not say. */
  readonly queue: string | undefined;
}

export function toLetter({ MessageId, ReceiptHandle, Body, Attributes = {}, MessageAttributes = {} }: Message): Letter {
  const id = String(MessageId);
  // The handler and SQS both make the source's message id the deduplication id. Only SQS also keeps it as the id.
  const { MessageDeduplicationId: sourceId = id, DeadLetterQueueSourceArn: sourceArn } = Attributes;
  const movedBySqs = sourceArn !== undefined || sourceId === id;
  const attributes = mapValues(MessageAttributes, ({ DataType, StringValue, BinaryValue }) =>
    DataType?.startsWith('Binary') ? { DataType, BinaryValue } : { DataType, StringValue },
  );
  return {
    id,
    sourceId: movedBySqs ? id : sourceId,
    receiptHandle: String(ReceiptHandle),
    groupId: String(Attributes.MessageGroupId),
    body: String(Body),
    attributes: withoutVerdict(attributes),
    traceHeader: forwardedTraceHeader(Attributes.AWSTraceHeader),
    arrivedAt: Number(Attributes.SentTimestamp),
    movedBySqs,
    // On a message that SQS moved, the attribute is left over from an earlier life.
    ...parseVerdict(movedBySqs ? undefined : MessageAttributes[VERDICT_ATTRIBUTE]?.StringValue),
    ...(sourceArn ? { queue: queueNameInArn(sourceArn) } : {}),
  };
}

/** Anyone who can send to the queue can write this attribute. */
function parseVerdict(text = '{}'): Pick<Letter, 'verdict' | 'queue'> {
  const { reason, error, attempts, at, by, queue } = orElse(() => ({ ...JSON.parse(text) }), {});
  const sound = [reason, error, at].every((field) => typeof field === 'string') && Number.isInteger(attempts);
  return {
    verdict: sound ? { reason, error, attempts, at, ...(typeof by === 'string' && { by }) } : undefined,
    queue: typeof queue === 'string' ? queue : undefined,
  };
}
