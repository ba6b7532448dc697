import { toEnvironment } from '../../lambda/core/settings.js';
import { toEvent } from '../../lib/model/sqs-event.js';

export const SETTINGS = {
  queueUrl: 'http://127.0.0.1:1/000000000000/orders.fifo',
  deadLetterQueueUrl: 'http://127.0.0.1:1/000000000000/orders-dlq.fifo',
  ledgerTable: 'ledger',
  batchSize: 10,
  maxReceiveCount: 1_000,
  visibilityTimeoutSeconds: 180,
  retentionSeconds: 1_209_600,
};
export const ENVIRONMENT = toEnvironment(SETTINGS);

export const context = { getRemainingTimeInMillis: () => 30_000 };

/** A prompt first delivery, as Lambda would pass it. */
export function eventOf(messages) {
  const now = Date.now();
  const received = messages.map((message, index) => ({
    id: `id-${index + 1}`,
    receiptHandle: `handle-${index + 1}`,
    deduplicationId: `deduplication-${index + 1}`,
    sequence: index + 1,
    sentAt: now,
    firstReceivedAt: now,
    receiveCount: 1,
    attributes: {},
    ...message,
  }));
  return toEvent(received, 'arn:aws:sqs:us-east-1:000000000000:orders.fifo');
}
