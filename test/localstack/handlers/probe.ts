import { SQS } from '@aws-sdk/client-sqs';
import type { SQSHandler } from 'aws-lambda';

/** What a message asks of this handler, which has nothing of the project in it. */
export interface Request {
  readonly number: number;
  readonly queueUrl: string;
  /** Report it and its followers as failed, on this many receives. */
  readonly failures?: number;
  /** After each failure, give it this visibility timeout. Its followers keep the queue's. */
  readonly waitSeconds?: number;
  readonly deleteIt?: boolean;
}

/** The line that is logged for each invocation. */
export interface Batch {
  readonly queueUrl: string;
  readonly at: number;
  readonly numbers: number[];
  readonly receives: number[];
}

const sqs = new SQS({ useQueueUrlAsEndpoint: false });

export const handler: SQSHandler = async ({ Records }) => {
  const messages = Records.map(({ body, messageId, receiptHandle, attributes }) => ({
    ...(JSON.parse(body) as Request),
    messageId,
    receiptHandle,
    receives: Number(attributes.ApproximateReceiveCount),
  }));
  const batch: Batch = {
    queueUrl: messages[0].queueUrl,
    at: Date.now(),
    numbers: messages.map(({ number }) => number),
    receives: messages.map(({ receives }) => receives),
  };
  console.log(JSON.stringify({ batch }));

  for (const [index, { queueUrl, receiptHandle, receives, failures = 0, ...asked }] of messages.entries()) {
    const message = { QueueUrl: queueUrl, ReceiptHandle: receiptHandle };
    if (asked.deleteIt) await sqs.deleteMessage(message);
    if (receives > failures) continue;
    await sqs.changeMessageVisibility({ ...message, VisibilityTimeout: asked.waitSeconds });
    return { batchItemFailures: messages.slice(index).map(({ messageId }) => ({ itemIdentifier: messageId })) };
  }
  return { batchItemFailures: [] };
};
