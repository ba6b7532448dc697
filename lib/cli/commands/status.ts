import { NAME_THE_SOURCE } from '../../dead-letters/queues.js';
import { readQueue, totalIn } from '../../sqs/queue-state.js';
import { findTarget } from '../aws/target.js';
import type { TargetOptions } from '../options.js';
import { report } from '../output.js';
import { table } from '../terminal.js';

export async function run(options: TargetOptions): Promise<void> {
  const { sqs, queueUrl } = await findTarget(options);
  const { name, waiting, inFlight, delayed, redrive } = await readQueue(sqs, queueUrl);
  // Those that a listing or a redrive holds in flight are dead letters still.
  const deadLettered = redrive ? totalIn(await readQueue(sqs, redrive.url)) : null;

  const counts = [name, waiting + delayed, inFlight, deadLettered ?? '-'];
  const lines = table(['QUEUE', 'WAITING', 'IN FLIGHT', 'DEAD-LETTERED'], [counts]).split('\n');
  if (deadLettered) lines.push('', 'See why they failed with "unjam dlq list".');
  if (!redrive) lines.push('', 'The queue has no dead-letter queue. See "unjam doctor".', NAME_THE_SOURCE);
  const deadLetterQueueUrl = redrive?.url ?? null;
  report(options, { queueUrl, deadLetterQueueUrl, waiting: waiting + delayed, inFlight, deadLettered }, lines);
}
