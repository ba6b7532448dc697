import { counted } from '../../../lambda/core/text.js';
import { FILTER_NAMES, isFiltering } from '../../operator/dead-letters/filter.js';
import { moveDeadLetters, NOTHING_MOVED } from '../../operator/dead-letters/move.js';
import { type AskingOptions, dryRun, isWanted } from '../dlq/asking.js';
import { leftovers, watched } from '../dlq/moving.js';
import { openQueues } from '../dlq/open.js';
import { reportDone } from '../output.js';

const FOR_GOOD = 'No copy is kept.';

export async function run(options: AskingOptions): Promise<void> {
  if (!isFiltering(options)) {
    const filters = FILTER_NAMES.map((name) => `--${name}`).join(', ');
    throw new Error(`Say which to delete, with one of ${filters}. To clear the queue, use "unjam dlq drain".`);
  }
  const queues = await openQueues(options);
  const { name, url } = queues.deadLetters;
  const action = (which: string): string => `delete ${which} from ${name}`;
  if (options.dryRun) return dryRun(queues, options, action, FOR_GOOD);

  const moved = (await isWanted(queues, options, action, FOR_GOOD))
    ? await moveDeadLetters(queues, async (letters) => letters, watched('Deleted', options))
    : NOTHING_MOVED;
  const left = await leftovers(queues, options, moved, {
    resume: 'Run the command again to go on.',
    withFile: 'Keep its file, and delete the lines that you do not want.',
  });
  reportDone(options, { deadLetterQueueUrl: url, deleted: moved.deleted, ...left.fields }, [
    `Deleted ${counted(moved.deleted, 'dead letter')} from ${name}.`,
  ]);
  left.tell();
}
