import type { BatchResultErrorEntry, SQSClient } from '@aws-sdk/client-sqs';
import type { Queue, Refused } from '../core/platform.js';
import type { Settings } from '../core/settings.js';
import type { Attributes } from '../core/sqs.js';
import { VERDICT_ATTRIBUTE, withoutVerdict } from '../core/verdict.js';

const sdk = (): Promise<typeof import('@aws-sdk/client-sqs')> => import('@aws-sdk/client-sqs');

/** The queue and its dead-letter queue on SQS. A FIFO batch has at most ten messages, so each call holds them all. */
export function sqsQueue({ queueUrl, deadLetterQueueUrl }: Settings, client: SQSClient): Queue {
  return {
    async changeVisibility(changes, abortSignal) {
      const { ChangeMessageVisibilityBatchCommand } = await sdk();
      const Entries = changes.map(({ receiptHandle, seconds }, index) => ({
        Id: String(index),
        ReceiptHandle: receiptHandle,
        VisibilityTimeout: seconds,
      }));
      const command = new ChangeMessageVisibilityBatchCommand({ QueueUrl: queueUrl, Entries });
      return refused(await client.send(command, { abortSignal }));
    },

    async delete(receipts, abortSignal) {
      const { DeleteMessageBatchCommand } = await sdk();
      const Entries = receipts.map(({ receiptHandle }, index) => ({ Id: String(index), ReceiptHandle: receiptHandle }));
      return refused(
        await client.send(new DeleteMessageBatchCommand({ QueueUrl: queueUrl, Entries }), { abortSignal }),
      );
    },

    async sendDeadLetter({ groupId, deduplicationId, body, attributes }, abortSignal) {
      const { SendMessageCommand } = await sdk();
      const send = (MessageAttributes: Attributes): Promise<unknown> =>
        client.send(
          new SendMessageCommand({
            QueueUrl: deadLetterQueueUrl,
            MessageGroupId: groupId,
            MessageDeduplicationId: deduplicationId,
            MessageBody: body,
            MessageAttributes,
          }),
          { abortSignal },
        );
      await send(attributes).catch((error: Error) => {
        // A queue's MaximumMessageSize can be below SQS's own, and then the verdict may be what does not fit.
        if (!error.name.startsWith('InvalidParameterValue') || !(VERDICT_ATTRIBUTE in attributes)) throw error;
        return send(withoutVerdict(attributes));
      });
    },
  };
}

function refused({ Failed = [] }: { readonly Failed?: BatchResultErrorEntry[] }): Refused {
  return new Map(Failed.map(({ Id, Code, Message }) => [Number(Id), Message ? `${Code}: ${Message}` : `${Code}`]));
}
