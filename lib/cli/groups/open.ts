import { sqsQueue } from '../../../lambda/aws/queue.js';
import { dynamoTable } from '../../../lambda/aws/table.js';
import { type Clock, realClock } from '../../../lambda/core/clock.js';
import type { Waiting } from '../../../lambda/core/history.js';
import { listWaiting, type WaitingGroup, withoutDeparted } from '../../operator/groups/list.js';
import type { Ports } from '../../operator/groups/ports.js';
import { queryList } from '../../operator/ledger/lists.js';
import { sqsClientFor } from '../../sqs/client.js';
import { type QueueState, readQueue, totalIn } from '../../sqs/queue-state.js';
import { dynamoDbClient } from '../aws/clients.js';
import { findTarget, type Target } from '../aws/target.js';
import { type LedgerOptions, NAME_THE_LEDGER } from '../options.js';

/** A queue and its ledger, ready to work on. */
export interface Opened {
  readonly target: Target;
  /** As it was when it was opened. */
  readonly queue: QueueState;
  readonly ports: Ports;
}

export async function open(options: LedgerOptions): Promise<Opened> {
  const target = await findTarget(options);
  const queue = await readQueue(target.sqs, target.queueUrl);
  return { target, queue, ports: await portsFor(target, queue) };
}

export async function portsFor(target: Target, queue: QueueState): Promise<Ports> {
  const name = target.ledgerTable;
  if (!name) throw new Error(`The name of the ledger is not known. ${NAME_THE_LEDGER}`);
  const { queueUrl, settings } = target;
  const client = await dynamoDbClient(target);
  // The SDK would repeat a failed wake later, when the message may be running.
  const sqs = sqsClientFor(queueUrl, { ...settings, maxAttempts: 1 });
  const { changeVisibility } = sqsQueue({ queueUrl, deadLetterQueueUrl: queue.redrive?.url ?? '' }, sqs);
  return {
    queueName: queue.name,
    clock: clockOf(queue),
    table: dynamoTable(name, client),
    index: { query: (list, groupId) => queryList({ client, name }, list, groupId) },
    queue: { changeVisibility, connect: () => readQueue(sqs, queueUrl) },
  };
}

export async function waitingGroups(
  { queue, ports }: Omit<Opened, 'target'>,
  state?: Waiting['state'],
): Promise<WaitingGroup[]> {
  const groups = withoutDeparted(await listWaiting(ports), totalIn(queue), ports.clock.now());
  return state ? groups.filter(({ wait }) => wait.state === state) : groups;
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
