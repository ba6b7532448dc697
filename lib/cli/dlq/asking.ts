import { counted } from '../../../lambda/core/text.js';
import { isFiltering, matcher } from '../../operator/dead-letters/filter.js';
import type { Queues } from '../../operator/dead-letters/queues.js';
import { chooser } from '../../operator/dead-letters/selection.js';
import { totalIn } from '../../sqs/queue-state.js';
import { confirmOrStop } from '../confirm.js';
import { report } from '../output.js';
import { wrapped } from '../terminal.js';
import { listing } from './listing.js';
import type { MovingOptions } from './moving.js';

export interface AskingOptions extends MovingOptions {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

/** Puts what a command would do into a sentence, given which letters: `redrive 3 dead letters to orders.fifo`. */
export type Action = (which: string) => string;

/** Whether to go on. Nobody is asked about an empty queue, and a "no" throws. */
export async function isWanted(
  queues: Queues,
  options: AskingOptions,
  action: Action,
  warning: string,
): Promise<boolean> {
  if (options.yes) return true;
  if (totalIn(queues.deadLetters) === 0) return false;
  const question = action(await whichLetters(queues, options)).replace(/^./, (first) => first.toUpperCase());
  await confirmOrStop([warning], `${question}?`);
  return true;
}

async function whichLetters({ deadLetters, ledger }: Queues, options: AskingOptions): Promise<string> {
  const total = totalIn(deadLetters);
  const limit =
    options.max !== undefined && options.max < total ? `up to ${options.max.toLocaleString('en-US')} of ` : '';
  if (!isFiltering(options)) return `${limit}about ${counted(total, 'dead letter')}`;
  const matches = matcher(options);
  const listed = await ledger?.tryList(deadLetters);
  const count = listed?.filter(({ groupId, diagnosis }) => matches(groupId, diagnosis)).length;
  const known = count === undefined ? '' : ` (the ledger lists ${count.toLocaleString('en-US')})`;
  return `${limit}the dead letters that match${known}`;
}

export async function dryRun(queues: Queues, options: AskingOptions, action: Action, warning: string): Promise<void> {
  const choose = chooser(queues, { filter: options });
  let unclaimed = 0;
  const { result, lines, whyPartial } = await listing(queues, options, (letters) => {
    const { taken, stop } = choose(letters);
    if (stop === 'unclaimed') unclaimed++;
    return taken;
  });
  const { length } = result.deadLetters;
  const more = result.partial && length !== options.max;
  const shown = result.deadLetters.filter(({ body }) => body !== null).length;
  const others = more ? `, and perhaps more of about ${result.total.toLocaleString('en-US')} in all` : '';
  report(options, { dryRun: true, ...result }, [
    ...lines,
    `Would ${action(counted(shown, 'dead letter'))}${others}.`,
    ...(more ? whyPartial : []),
    ...(length > shown ? wrapped(describeHidden(length - shown, isFiltering(options))) : []),
    ...(unclaimed > 0 ? [`Would leave ${counted(unclaimed, 'group')} that may belong to another queue.`] : []),
    ...(length > 0 ? [warning] : []),
  ]);
}

function describeHidden(count: number, isFiltered: boolean): string {
  const limit = isFiltered ? ' A run reaches those that fewer than ten unselected letters lead.' : '';
  return `The ledger lists ${counted(count, 'more match', 'more matches')} above, which SQS does not show yet.${limit}`;
}
