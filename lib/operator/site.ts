// What the use cases work on, made of a target. Each is read afresh, so nothing here goes stale in a long-lived process.

import { sqsQueue } from '../../lambda/aws/queue.js';
import { type Clock, realClock } from '../../lambda/core/clock.js';
import { type QueueState, readQueue, totalIn } from '../sqs/queue-state.js';
import { consumerState, listMappings } from './aws/mappings.js';
import type { Target } from './aws/target.js';
import { DeadLetterLedger } from './dead-letters/ledger.js';
import { parkedLetters } from './dead-letters/parked.js';
import { type Queues, readQueues } from './dead-letters/queues.js';
import { NAME_THE_LEDGER, OperatorError } from './errors.js';
import { listHolds, type StandingHold } from './groups/closed.js';
import type { Site } from './groups/ports.js';
import { type DynamoLedger, dynamoLedger } from './ledger/lists.js';

export async function ledgerOf(target: Target, queue?: QueueState): Promise<DynamoLedger> {
  const name = target.ledgerTable;
  if (!name) throw new OperatorError('no-ledger', 'The name of the ledger is not known.', { cure: NAME_THE_LEDGER });
  const clock = clockOf(queue ?? (await readQueue(target.sqs, target.queueUrl)));
  return dynamoLedger({ name, client: target.dynamoDb() }, target.name, clock);
}

/** `known` is the queue's state, if it was read a moment ago. */
export async function siteOf(target: Target, known?: QueueState): Promise<Site> {
  const { queueUrl, command } = target;
  const queue = known ?? (await readQueue(target.sqs, queueUrl));
  const waker = target.sqsForWakes();
  const { changeVisibility } = sqsQueue({ queueUrl, deadLetterQueueUrl: queue.redrive?.url ?? '' }, waker);
  return {
    ports: {
      ...(await ledgerOf(target, queue)),
      queue: { changeVisibility, connect: () => readQueue(waker, queueUrl) },
    },
    retentionSeconds: queue.retentionSeconds,
    maxReceiveCount: queue.redrive?.maxReceiveCount,
    inQueue: totalIn(queue),
    letters: parkedLetters(() => queuesOf(target)),
    command,
    async whyIdle() {
      // Only a courtesy, so it needs no permission.
      const { state } = consumerState(await listMappings(target.lambda(), queue.arn).catch(() => []));
      if (state === 'disabled') return 'Lambda has disabled the mapping';
      return state === 'paused' ? 'The consumer is paused' : undefined;
    },
  };
}

/** The queue, its dead-letter queue and, if its name is known, its ledger. */
export async function queuesOf(target: Target): Promise<Queues> {
  const queues = await readQueues(target.sqs, target.queueUrl);
  return target.ledgerTable
    ? { ...queues, ledger: new DeadLetterLedger(await ledgerOf(target, queues.source)) }
    : queues;
}

export async function standingHolds(target: Target, ledgerTable: string): Promise<StandingHold[]> {
  return listHolds(await ledgerOf({ ...target, ledgerTable }));
}

/**
 * The ledger's times are AWS's, and this machine's clock may be minutes off. So it is moved, by no more than it takes,
 * into the second in which SQS has just answered.
 */
function clockOf({ asOf }: QueueState): Clock {
  const now = realClock.now();
  const offset = Math.min(Math.max(now, asOf - 1000), asOf) - now;
  return { now: () => realClock.now() + offset, after: (ms, callback) => realClock.after(ms, callback) };
}
