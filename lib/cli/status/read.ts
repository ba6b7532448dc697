import type { Outage } from '../../../lambda/core/outage.js';
import type { WaitingGroup } from '../../operator/groups/list.js';
import { readOutage } from '../../operator/groups/outage.js';
import type { Ports } from '../../operator/groups/ports.js';
import { type QueueState, readQueue, totalIn } from '../../sqs/queue-state.js';
import { lambdaClient } from '../aws/clients.js';
import { listMappings, type Mapping } from '../aws/mappings.js';
import type { Target } from '../aws/target.js';
import { explain } from '../explain.js';
import { portsFor, waitingGroups } from '../groups/open.js';

/** A part of the screen, or why it could not be read. A missing permission or index costs only its own part. */
export type Part<T> =
  { readonly value: T; readonly why?: undefined } | { readonly value?: undefined; readonly why: string };

export interface Status {
  readonly now: number;
  readonly queue: QueueState;
  /** `null` if there is no dead-letter queue. */
  readonly deadLettered: Part<number | null>;
  readonly mappings: Part<readonly Mapping[]>;
  readonly outage: Part<Outage | undefined>;
  readonly groups: Part<readonly WaitingGroup[]>;
}

/** Gives a function that reads the status, and keeps its connections from one call to the next. */
export function statusReader(target: Target): () => Promise<Status> {
  const { sqs, queueUrl } = target;
  const lambda = lambdaClient(target);
  let ledger: Promise<Ports> | undefined;

  return async () => {
    const queue = await readQueue(sqs, queueUrl);
    ledger ??= portsFor(target, queue);
    const [deadLettered, mappings, outage, groups] = await Promise.all([
      // Those that a listing or a redrive has in flight are dead letters still.
      part(queue.redrive ? readQueue(sqs, queue.redrive.url).then(totalIn) : Promise.resolve(null)),
      part(lambda.then((client) => listMappings(client, queue.arn))),
      part(ledger.then(async (ports) => (await readOutage(ports)).outage)),
      part(ledger.then((ports) => waitingGroups({ queue, ports }))),
    ]);
    return { now: queue.asOf - 500, queue, deadLettered, mappings, outage, groups };
  };
}

function part<T>(reading: Promise<T>): Promise<Part<T>> {
  return reading.then(
    (value) => ({ value }),
    (error) => ({ why: explain(error) }),
  );
}
