import type { SQSEvent } from 'aws-lambda';
import type { FifoHandler } from 'sqs-unjam';
import { realClock } from '../../lambda/core/clock.js';
import { toEnvironment } from '../../lambda/core/settings.js';
import { SQS } from '../../lambda/core/sqs.js';
import { DEFAULTS, defaultVisibilitySeconds } from '../../lib/audit/defaults.js';
import { FifoQueue } from '../../lib/model/fifo-queue.js';
import { toEvent } from '../../lib/model/sqs-event.js';
import type { Bundles } from '../bundles.js';
import { type Comparison, inTurn, range, timed } from '../measure.js';

const CONTEXT = { getRemainingTimeInMillis: () => DEFAULTS.timeoutSeconds * 1000 };

/** A healthy batch makes no AWS call, so nothing needs to answer at these names. */
const ENVIRONMENT = toEnvironment({
  ...DEFAULTS,
  queueUrl: 'unused/orders.fifo',
  deadLetterQueueUrl: 'unused/orders-dlq.fifo',
  ledgerTable: 'unused',
  maxReceiveCount: SQS.maxReceiveCount,
  visibilityTimeoutSeconds: defaultVisibilitySeconds(DEFAULTS.timeoutSeconds),
});

function batchOf(groups: number, workMs: number): SQSEvent {
  const queue = new FifoQueue('orders.fifo', realClock);
  for (const index of range(SQS.batchEntries)) {
    queue.send({ groupId: `g${index % groups}`, body: String(workMs), deduplicationId: String(index) });
  }
  return toEvent(queue.receive(SQS.batchEntries), queue.arn);
}

/** Milliseconds for each batch. Standard output is replaced by a counter, so that no terminal is timed. */
async function perBatch(bundle: string, event: SQSEvent, batches: number): Promise<number> {
  const { handler } = require(bundle) as { handler: FifoHandler };
  const { write } = process.stdout;
  let lines = 0;
  process.stdout.write = (line) => {
    // Encoding it, as a real write would, makes V8 join a string that was built in pieces.
    if (Buffer.byteLength(line) > 0) lines++;
    return true;
  };
  const ms = await timed(async () => {
    for (let count = 0; count < batches; count++) await handler(event, CONTEXT);
  }).finally(() => Object.assign(process.stdout, { write }));
  if (lines !== batches) throw new Error(`${bundle} wrote ${lines} lines for ${batches} healthy batches.`);
  return ms / batches;
}

/** Healthy batches of ten, through the real bundles and in real time. */
export async function batches(bundles: Bundles): Promise<Comparison[]> {
  Object.assign(process.env, ENVIRONMENT);
  const compare = async (work: string, groups: number, workMs: number): Promise<Comparison> => {
    const [unit, scale, count] = workMs > 0 ? ['ms', 1, 1] : ['µs', 1000, 5_000];
    const measure = (bundle: string) => async () => scale * (await perBatch(bundle, batchOf(groups, workMs), count));
    return { work, peerName: 'Powertools', unit, ...(await inTurn(15, measure(bundles.peer), measure(bundles.ours))) };
  };
  return [
    await compare('A batch of ten groups, 20 ms each', 10, 20),
    await compare('A batch of one group, 20 ms each', 1, 20),
    await compare('Overhead of a healthy batch, ten groups', 10, 0),
    await compare('Overhead of a healthy batch, one group', 1, 0),
  ];
}
