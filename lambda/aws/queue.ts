import type { BatchResultErrorEntry, SQSClient } from '@aws-sdk/client-sqs';
import type { Queue, Refused } from '../core/platform.js';
import type { Settings } from '../core/settings.js';
import type { Attributes } from '../core/sqs.js';
import { VERDICT_ATTRIBUTE, withoutVerdict } from '../core/verdict.js';
import { sqsSdk } from './sdk.js';

/** The queue and its dead-letter queue on SQS. A FIFO batch has at most ten messages, so each call holds them all. */
export function sqsQueue(
  { queueUrl, deadLetterQueueUrl }: Pick<Settings, 'queueUrl' | 'deadLetterQueueUrl'>,
  client: SQSClient,
): Queue {
  return {
    async changeVisibility(changes, abortSignal) {
      const { ChangeMessageVisibilityBatchCommand } = await sqsSdk();
      const Entries = changes.map(({ receiptHandle, seconds }, index) => ({
        Id: String(index),
        ReceiptHandle: receiptHandle,
        VisibilityTimeout: seconds,
      }));
      const command = new ChangeMessageVisibilityBatchCommand({ QueueUrl: queueUrl, Entries });
      return refused(await client.send(command, { abortSignal }));
    },

    async delete(receipts, abortSignal) {
      const { DeleteMessageBatchCommand } = await sqsSdk();
      const Entries = receipts.map(({ receiptHandle }, index) => ({ Id: String(index), ReceiptHandle: receiptHandle }));
      return refused(
        await client.send(new DeleteMessageBatchCommand({ QueueUrl: queueUrl, Entries }), { abortSignal }),
      );
    },

    async sendDeadLetter({ groupId, deduplicationId, body, attributes, traceHeader }, abortSignal) {
      const { SendMessageCommand } = await sqsSdk();
      const send = (MessageAttributes: Attributes, trace?: string): Promise<unknown> =>
        client.send(
          new SendMessageCommand({
            QueueUrl: deadLetterQueueUrl,
            MessageGroupId: groupId,
            MessageDeduplicationId: deduplicationId,
            MessageBody: body,
            MessageAttributes,
            ...(trace && { MessageSystemAttributes: { AWSTraceHeader: { DataType: 'String', StringValue: trace } } }),
          }),
          { abortSignal },
        );
      await send(attributes, traceHeader).catch((error: Error) => {
        // What we added must not cost the dead letter. A queue's MaximumMessageSize can be below SQS's own, so that the
        // verdict does not fit, and SQS checks the form of a trace header.
        const hasExtras = VERDICT_ATTRIBUTE in attributes || traceHeader !== undefined;
        if (!error.name.startsWith('InvalidParameterValue') || !hasExtras) throw error;
        return send(withoutVerdict(attributes));
      });
    },
  };
}

function refused({ Failed = [] }: { readonly Failed?: BatchResultErrorEntry[] }): Refused {
  return new Map(Failed.map(({ Id, Code, Message }) => [Number(Id), Message ? `${Code}: ${Message}` : `${Code}`]));
}
