import { counted } from '../../../lambda/core/text.js';
import { readQueues } from '../../dead-letters/queues.js';
import { findTarget } from '../aws/target.js';
import { describeLetters, type ListOptions, listing, whyPartial } from '../dlq/listing.js';
import type { TargetOptions } from '../options.js';
import { report } from '../output.js';

const FOOTNOTES = {
  'moved-by-sqs': "moved-by-sqs: it reached the queue's maxReceiveCount, perhaps without having run.",
  unknown: 'unknown: it carries no reason. If the handler sent it, the ledger has one: pass --stack or --ledger-table.',
};

export async function run(options: TargetOptions & ListOptions): Promise<void> {
  const target = await findTarget(options);
  const queues = await readQueues(target.sqs, target.queueUrl);
  const found = await listing(target, queues, options);
  const { deadLetters, total, partial } = found;

  const shown = counted(deadLetters.length, 'dead letter');
  const ofGroup = options.group === undefined ? '' : ` of group ${options.group}`;
  const ofAll = partial ? `, which holds about ${total.toLocaleString('en-US')}` : '';
  report(options, found, [
    ...describeLetters(found, options),
    `Found ${shown}${ofGroup} in ${queues.deadLetters.name}${ofAll}.`,
    ...(partial ? [whyPartial(found, queues, options)] : []),
    ...Object.entries(FOOTNOTES).flatMap(([name, text]) => (deadLetters.some((it) => it.reason === name) ? text : [])),
  ]);
}
