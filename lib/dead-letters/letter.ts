import type { Message } from '@aws-sdk/client-sqs';
import { mapValues } from '../../lambda/core/map-values.js';
import type { Attributes } from '../../lambda/core/sqs.js';
import { orElse } from '../../lambda/core/thrown.js';
import { VERDICT_ATTRIBUTE, type Verdict, withoutVerdict } from '../../lambda/core/verdict.js';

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
  /** Epoch milliseconds, by SQS's clock. */
  readonly arrivedAt: number;
  /** The redrive policy moved it, not the handler. */
  readonly movedBySqs: boolean;
  /** Known only when SQS moved it. */
  readonly sourceArn: string | undefined;
  readonly verdict: Verdict | undefined;
  /** The queue whose handler sent it, if its verdict says. */
  readonly sentFrom: string | undefined;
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
    arrivedAt: Number(Attributes.SentTimestamp),
    movedBySqs,
    sourceArn,
    // On a message that SQS moved, the attribute is left over from an earlier life.
    ...parseVerdict(movedBySqs ? undefined : MessageAttributes[VERDICT_ATTRIBUTE]?.StringValue),
  };
}

/** Anyone who can send to the queue can write this attribute. */
function parseVerdict(text = '{}'): Pick<Letter, 'verdict' | 'sentFrom'> {
  const { reason, error, attempts, at, queue } = orElse(() => ({ ...JSON.parse(text) }), {});
  const sound = [reason, error, at].every((field) => typeof field === 'string') && Number.isInteger(attempts);
  return {
    verdict: sound ? { reason, error, attempts, at } : undefined,
    sentFrom: typeof queue === 'string' ? queue : undefined,
  };
}
