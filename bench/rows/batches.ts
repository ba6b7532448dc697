import { randomUUID } from 'node:crypto';
import { toEnvironment } from '../../lambda/core/settings.js';
import { SQS } from '../../lambda/core/sqs.js';
import { DEFAULTS, defaultVisibilitySeconds } from '../../lib/audit/defaults.js';
import { offlineEnvironment } from '../../lib/local/offline.js';
import { startServer } from '../../lib/local/server.js';
import { toEvent } from '../../lib/model/sqs-event.js';
import { type Bundle, type Bundles, buildBundles } from '../bundles.js';
import { processRunner } from '../lambda.js';
import type { Step } from '../lambda-process.js';
import { type Comparison, inTurn, range } from '../measure.js';

/** Batches of ten, each all of `body`. */
interface Row {
  readonly work: string;
  readonly groups: number;
  readonly body: string;
  readonly times: number;
  /** How many processes give the median. */
  readonly rounds: number;
  readonly unit: 'ms' | 'µs' | 'ms of CPU';
  /** How many healthy batches a process gets before. */
  readonly after: number;
  /** @default 'ours' */
  readonly bundle?: keyof Bundles;
}

const SLOW = { body: '20', after: 1, times: 3, rounds: 3, unit: 'ms' } as const;
const COLD = { groups: 10, body: '0', after: 0, times: 1, rounds: 101, unit: 'ms' } as const;
const ROWS: readonly Row[] = [
  { ...SLOW, work: 'A batch of ten groups', groups: 10 },
  { ...SLOW, work: 'A batch of one group', groups: 1 },
  { ...SLOW, work: 'One group, to a batch function', groups: 1, bundle: 'oursInBatches' },
  { ...SLOW, work: 'A batch of ten groups, with holds on', groups: 10, bundle: 'oursWithHolds' },
  { ...COLD, work: 'Cold start to first reply' },
  { ...COLD, work: 'The same, with holds on', rounds: 11, bundle: 'oursWithHolds' },
  { work: 'A warm batch', groups: 10, body: '0', after: 1, times: 5_000, rounds: 7, unit: 'µs' },
  { work: 'The same, 5,000 later', groups: 10, body: '0', after: 5_000, times: 5_000, rounds: 7, unit: 'µs' },
  { work: "A process's first failure", groups: 1, body: 'fail', after: 1, times: 1, rounds: 7, unit: 'ms of CPU' },
];

/** The real bundles in real processes, with real output. */
export async function batches(node: string, folder: string): Promise<Comparison[]> {
  const bundles = buildBundles(folder);
  const server = await startServer();
  await server.createLedger('ledger');
  const queue = server.sqs.createQueue('orders.fifo', { visibilityTimeoutSeconds: SQS.visibilitySeconds / 2 });
  const settings = toEnvironment({
    ...DEFAULTS,
    queueUrl: server.sqs.urlOf(queue),
    deadLetterQueueUrl: 'unused/orders-dlq.fifo',
    ledgerTable: 'ledger',
    maxReceiveCount: SQS.maxReceiveCount,
    visibilityTimeoutSeconds: defaultVisibilitySeconds(DEFAULTS.timeoutSeconds),
  });
  const run = processRunner(node, folder, { ...offlineEnvironment(server.endpoint, {}), ...settings });

  const stepOf = ({ groups, body, times }: Pick<Row, 'groups' | 'body' | 'times'>): Step => {
    const batch = randomUUID();
    for (const index of range(SQS.batchEntries)) {
      queue.send({ groupId: `${batch}-${index % groups}`, body, deduplicationId: `${batch}-${index}` });
    }
    return { event: toEvent(queue.receive(SQS.batchEntries), queue.arn), times };
  };

  const measure = async (bundle: Bundle, row: Row): Promise<number> => {
    const first = row.after > 0 ? [stepOf({ groups: row.groups, body: '0', times: row.after })] : [];
    const step = stepOf(row);
    const taken = (await run(bundle, [...first, step])).at(-1);
    // What failed would otherwise come back in a later row's batch.
    for (const { receiptHandle } of step.event.Records) queue.delete(receiptHandle);
    if (taken?.handedBack !== (row.body === 'fail' ? SQS.batchEntries : 0)) {
      throw new Error(`${row.work}: ${bundle.file} handed back ${taken?.handedBack} messages.`);
    }
    // A handler that can hold reads its groups' rows. Nothing else needs the SDK until a message fails.
    if (row.body !== 'fail' && taken.clients.join() !== (bundle === bundles.oursWithHolds ? 'dynamodb' : '')) {
      throw new Error(`${row.work}: ${bundle.file} loaded the SDK's clients [${taken.clients}].`);
    }
    return { ms: taken.ms, µs: taken.ms * 1000, 'ms of CPU': taken.cpuMs }[row.unit];
  };

  try {
    const comparisons: Comparison[] = [];
    for (const row of ROWS) {
      const ours = bundles[row.bundle ?? 'ours'];
      const medians = await inTurn(
        row.rounds,
        () => measure(bundles.peer, row),
        () => measure(ours, row),
      );
      comparisons.push({ work: row.work, peerName: 'Powertools', unit: row.unit, ...medians });
    }
    return comparisons;
  } finally {
    await server.stop();
  }
}
