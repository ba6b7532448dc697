import { counted } from '../../../lambda/core/text.js';
import { isFiltering } from '../../operator/dead-letters/filter.js';
import { type ListOptions, listing } from '../dlq/listing.js';
import { openQueues } from '../dlq/open.js';
import type { LedgerOptions } from '../options.js';
import { report } from '../output.js';

const FOOTNOTES = {
  'moved-by-sqs': "moved-by-sqs: it reached the queue's maxReceiveCount, perhaps without having run.",
  unknown: 'unknown: it carries no reason. If the handler sent it, the ledger has one: pass --stack or --ledger-table.',
};

export async function run(options: LedgerOptions & ListOptions): Promise<void> {
  const queues = await openQueues(options);
  const { result, lines, whyPartial } = await listing(queues, options);
  const { deadLetters, total, partial } = result;

  const shown = counted(deadLetters.length, isFiltering(options) ? 'matching dead letter' : 'dead letter');
  const ofAll = partial ? `, which holds about ${total.toLocaleString('en-US')}` : '';
  report(options, result, [
    ...lines,
    `Found ${shown} in ${queues.deadLetters.name}${ofAll}.`,
    ...whyPartial,
    ...(partial && !isFiltering(options) ? ['"unjam dlq summary" counts them all by cause.'] : []),
    ...Object.entries(FOOTNOTES).flatMap(([name, text]) => (deadLetters.some((it) => it.reason === name) ? text : [])),
  ]);
}
