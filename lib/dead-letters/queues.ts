import { ListDeadLetterSourceQueuesCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { type Clock, realClock } from '../../lambda/core/clock.js';
import { isDenied } from '../sqs/faults.js';
import { type QueueState, readQueue } from '../sqs/queue-state.js';
import type { Letter } from './letter.js';

/** A queue and its dead-letter queue, as they were when the command began. */
export interface Queues {
  readonly sqs: SQSClient;
  readonly clock: Clock;
  readonly source: QueueState;
  readonly deadLetters: QueueState;
}

/** An alarm or the console leads an operator to the dead-letter queue, so its URL is the one at hand. */
export const NAME_THE_SOURCE = 'If it is a dead-letter queue itself, name the queue that feeds it.';

export async function readQueues(sqs: SQSClient, queueUrl: string, clock = realClock): Promise<Queues> {
  const source = await readQueue(sqs, queueUrl);
  if (!source.redrive) {
    throw new Error(`${source.name} has no redrive policy, and so no dead-letter queue. ${NAME_THE_SOURCE}`);
  }
  return { sqs, clock, source, deadLetters: await readQueue(sqs, source.redrive.url) };
}

/** Whether a letter came from this queue. One with no room for its verdict names no queue, which matters if `shared`. */
export function isOurs({ source }: Queues, shared: boolean, { sourceArn, sentFrom }: Letter): boolean {
  return sourceArn ? sourceArn === source.arn : !shared || sentFrom === source.name;
}

/** Whether other queues use the same dead-letter queue. A guess could send their messages to this one. */
export async function isShared({ sqs, deadLetters }: Queues): Promise<boolean> {
  const command = new ListDeadLetterSourceQueuesCommand({ QueueUrl: deadLetters.url });
  const { queueUrls = [] } = await sqs.send(command).catch((error: Error) => {
    if (!isDenied(error)) throw error;
    throw new Error(
      `Cannot tell whether other queues share ${deadLetters.name}, so their messages might be redriven here. Allow ` +
        'sqs:ListDeadLetterSourceQueues on it, or use "unjam dlq drain" and "unjam send".',
    );
  });
  return queueUrls.length > 1;
}
