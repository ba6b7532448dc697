import { ListDeadLetterSourceQueuesCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { type Clock, realClock } from '../../../lambda/core/clock.js';
import { isDenied } from '../../sqs/faults.js';
import { type QueueState, readQueue } from '../../sqs/queue-state.js';
import type { DeadLetterLedger } from './ledger.js';

/** A queue and its dead-letter queue, as they were when the command began, and the ways to reach them. */
export interface Queues {
  readonly sqs: SQSClient;
  readonly clock: Clock;
  readonly source: QueueState;
  readonly deadLetters: QueueState;
  readonly ledger?: DeadLetterLedger | undefined;
  /** Whether other queues use the same dead-letter queue. Without the permission to ask, they may. */
  readonly mayBeShared: () => Promise<boolean>;
}

/** An alarm or the console leads an operator to the dead-letter queue, so its URL is the one at hand. */
export const NAME_THE_SOURCE = 'If it is a dead-letter queue itself, name the queue that feeds it.';

export async function readQueues(sqs: SQSClient, queueUrl: string, clock = realClock): Promise<Queues> {
  const source = await readQueue(sqs, queueUrl);
  if (!source.redrive) {
    throw new Error(`${source.name} has no redrive policy, and so no dead-letter queue. ${NAME_THE_SOURCE}`);
  }
  const deadLetters = await readQueue(sqs, source.redrive.url);
  let shared: Promise<boolean> | undefined;
  return { sqs, clock, source, deadLetters, mayBeShared: () => (shared ??= hasOtherSources(sqs, deadLetters.url)) };
}

async function hasOtherSources(sqs: SQSClient, QueueUrl: string): Promise<boolean> {
  try {
    const { queueUrls = [] } = await sqs.send(new ListDeadLetterSourceQueuesCommand({ QueueUrl }));
    return queueUrls.length > 1;
  } catch (error) {
    if (isDenied(error as Error)) return true;
    throw error;
  }
}

/** Looking at a message raises its receive count, and a redrive policy acts on that. */
export function checkSafeToLook({ deadLetters }: Queues): void {
  if (!deadLetters.redrive) return;
  throw new Error(
    `${deadLetters.name} has a redrive policy of its own, so looking at its messages could move them on. ` +
      'Remove that policy, or take them all with "unjam dlq drain" and no filter.',
  );
}
