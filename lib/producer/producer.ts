import { randomUUID } from 'node:crypto';
import { GetQueueAttributesCommand, SendMessageBatchCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { sqsClientFor } from '../sqs/client.js';
import { isDenied } from '../sqs/faults.js';
import { checkQueueUrl } from '../sqs/queue-url.js';
import type { CallLimits, SendBatch } from './calls.js';
import { type Messages, sendAll } from './sending.js';
import type { SendOptions } from './tally.js';

export interface FifoProducerOptions {
  readonly queueUrl: string;
  /** @default a client with the SDK's usual settings, in the queue's region */
  readonly client?: SQSClient;
  /** The most calls that one `send` has under way. @default 16 */
  readonly concurrency?: number;
  /** How long to go on retrying a refused message, or a queue that does not answer. @default 60 */
  readonly retrySeconds?: number | undefined;
  /** Whether to leave a message without a `deduplicationId` to the queue's hash of its body. @default as the queue is set */
  readonly contentBasedDeduplication?: boolean;
}

/** Leaves a last call time to end within SQS's five minutes of deduplication. */
const MOST_RETRY_SECONDS = 240;

/** Sends to a FIFO queue so that each group arrives in order, whatever fails on the way. */
export class FifoProducer {
  readonly #queueUrl: string;
  readonly #client: SQSClient;
  readonly #limits: CallLimits;
  #byContent: Promise<boolean> | boolean | undefined;

  constructor(options: FifoProducerOptions) {
    const { queueUrl, client, concurrency = 16, retrySeconds = 60, contentBasedDeduplication } = options;
    checkQueueUrl(queueUrl);
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new RangeError(`concurrency is ${concurrency}. Set it to a whole number from 1 up.`);
    }
    if (!(retrySeconds >= 0 && retrySeconds <= MOST_RETRY_SECONDS)) {
      throw new RangeError(
        `retrySeconds is ${retrySeconds}. Set it from 0 to ${MOST_RETRY_SECONDS}: SQS forgets a deduplication id ` +
          'after five minutes, so a later retry could arrive twice.',
      );
    }
    this.#queueUrl = queueUrl;
    this.#client = client ?? sqsClientFor(queueUrl);
    this.#limits = { concurrency, retrySeconds };
    this.#byContent = contentBasedDeduplication;
  }

  /** Resolves when SQS has accepted every message, and otherwise throws a `SendError` that says which it has not. */
  async send(messages: Messages, options: SendOptions = {}): Promise<{ sent: number }> {
    if (
      typeof messages !== 'object' ||
      !messages ||
      !(Symbol.iterator in messages || Symbol.asyncIterator in messages)
    ) {
      throw new TypeError('send takes an array, an iterable or an async iterable. For one message, pass [message].');
    }
    return sendAll(messages, this.#sendBatch, this.#limits, options);
  }

  readonly #sendBatch: SendBatch = async (messages, abortSignal) => {
    const withoutId = messages.filter(({ deduplicationId }) => deduplicationId === undefined);
    if (withoutId.length > 0 && !(await this.#deduplicatesByContent(abortSignal))) {
      for (const message of withoutId) message.deduplicationId = randomUUID();
    }
    const Entries = messages.map(({ groupId, body, deduplicationId, attributes, traceHeader }, place) => ({
      Id: String(place),
      MessageGroupId: groupId,
      MessageBody: body,
      MessageDeduplicationId: deduplicationId,
      MessageAttributes: attributes,
      ...(traceHeader && {
        MessageSystemAttributes: { AWSTraceHeader: { DataType: 'String', StringValue: traceHeader } },
      }),
    }));
    const command = new SendMessageBatchCommand({ QueueUrl: this.#queueUrl, Entries });
    const reply = await this.#client.send(command, { abortSignal });
    // Every reply of the SDK has `$metadata`. Retrying a mock's empty reply would hang the user's test.
    if (reply?.$metadata || reply?.Successful || reply?.Failed) return reply;
    throw new TypeError("The client's reply names no message. A mock must answer { Successful: [{ Id }, …] }.");
  };

  #deduplicatesByContent(abortSignal: AbortSignal): Promise<boolean> | boolean {
    this.#byContent ??= this.#readSetting(abortSignal).catch((error) => {
      // A sender may be allowed nothing but SendMessage. Ids of our own work on any queue, and lose nothing.
      if (isDenied(error)) return false;
      this.#byContent = undefined;
      throw error;
    });
    return this.#byContent;
  }

  async #readSetting(abortSignal: AbortSignal): Promise<boolean> {
    const command = new GetQueueAttributesCommand({
      QueueUrl: this.#queueUrl,
      AttributeNames: ['ContentBasedDeduplication'],
    });
    const reply = await this.#client.send(command, { abortSignal });
    return reply?.Attributes?.ContentBasedDeduplication === 'true';
  }
}
