import { counted } from '../../../lambda/core/text.js';
import { type Cause, causesOf } from '../../operator/dead-letters/summary.js';
import { totalIn } from '../../sqs/queue-state.js';
import { field, toSecond } from '../dlq/listing.js';
import { openQueues } from '../dlq/open.js';
import { type LedgerOptions, NAME_THE_LEDGER } from '../options.js';
import { report } from '../output.js';
import { wrapped } from '../terminal.js';

const CAUSES_SHOWN = 20;
const GROUPS_SHOWN = 3;
const UNEXPLAINED = 'that SQS moved, or that an older release or another queue sent. "unjam dlq list" shows them.';
const ABSENT =
  'that the handler is still sending, or that another tool removed. A redrive or drain that leaves the queue empty ' +
  'takes those off the list.';

export async function run(options: LedgerOptions): Promise<void> {
  const { deadLetters, ledger } = await openQueues(options);
  if (!ledger) throw new Error(`The summary comes from the ledger, whose table is not known. ${NAME_THE_LEDGER}`);
  const all = await ledger.list(deadLetters);
  const causes = causesOf(all);
  const [total, listed] = [totalIn(deadLetters), all.length];
  const [unexplained, absent] = [Math.max(total - listed, 0), Math.max(listed - total, 0)];

  const rest = causes.slice(CAUSES_SHOWN);
  const restCount = counted(
    rest.reduce((sum, { count }) => sum + count, 0),
    'dead letter',
  );
  const withFilters = causes.map((cause) => ({ ...cause, filter: `--cause ${cause.cause}` }));
  report(options, { deadLetterQueueUrl: deadLetters.url, total, listed, unexplained, absent, causes: withFilters }, [
    ...causes.slice(0, CAUSES_SHOWN).flatMap(describe),
    ...(rest.length > 0 ? [`--json also has ${counted(rest.length, 'rarer cause')}, of ${restCount}.`] : []),
    `The ledger lists ${counted(listed, 'dead letter')} of ${counted(causes.length, 'cause')}. ` +
      `SQS counts ${total.toLocaleString('en-US')} in ${deadLetters.name}.`,
    ...(unexplained > 0 ? wrapped(`Not explained: ${counted(unexplained, 'dead letter')} ${UNEXPLAINED}`) : []),
    ...(absent > 0 ? wrapped(`Not in the queue: ${counted(absent, 'dead letter')} ${ABSENT}`) : []),
    ...(total === listed ? [] : ["SQS's count can lag by a minute."]),
  ]);
}

function describe({ cause, reason, pattern, count, groups, first, last, example }: Cause): string[] {
  const largest = groups.slice(0, GROUPS_SHOWN).map((it) => `${it.groupId} (${it.count.toLocaleString('en-US')})`);
  if (groups.length > GROUPS_SHOWN) largest.push(`and ${(groups.length - GROUPS_SHOWN).toLocaleString('en-US')} more`);
  return [
    `${counted(count, 'dead letter')}  ${reason}`,
    field('error', pattern),
    field('groups', largest.join(', ')),
    field('time', count === 1 ? toSecond(last) : `${toSecond(first)} to ${toSecond(last)}`),
    field('latest', example.messageId, true),
    ...(example.error === pattern ? [] : [field('', example.error ?? '')]),
    field('filter', `--cause ${cause}`),
    '',
  ];
}
