import { counted } from '../../../lambda/core/text.js';
import { drain } from '../../dead-letters/drain.js';
import { readQueues } from '../../dead-letters/queues.js';
import { LineFile } from '../../message-file/line-file.js';
import { findTarget } from '../aws/target.js';
import { diagnoser, type LedgerOptions } from '../dlq/diagnose.js';
import { noteLeftovers, type Selection, watched } from '../dlq/moving.js';
import type { TargetOptions } from '../options.js';
import { report } from '../output.js';

export async function run(options: TargetOptions & Selection & LedgerOptions & { file: string }): Promise<void> {
  const target = await findTarget(options);
  const queues = await readQueues(target.sqs, target.queueUrl);
  const file = create(options.file);
  const result = await drain(queues, file, diagnoser(target, options), watched('Drained', options));
  file.close();

  const { moved, groupsLeft } = result;
  report(
    options,
    { deadLetterQueueUrl: queues.deadLetters.url, drained: moved, file: moved > 0 ? file.path : null, groupsLeft },
    moved > 0
      ? [`Drained ${counted(moved, 'dead letter')} to ${file.path}.`, 'Mend them there, and resend with "unjam send".']
      : [`Drained nothing from ${queues.deadLetters.name}.`],
  );
  noteLeftovers(result, {
    foreign: 'Name the queue that they came from.',
    resume: 'Keep the file, and drain the rest to another. Any that SQS failed to delete will be in both.',
  });
}

function create(path: string): LineFile {
  if (path === '-') throw new Error('A dead letter is deleted only once it is on disk, so name a file.');
  try {
    return new LineFile(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new Error(`${path} exists, and may hold the only copy of its messages. Name a new file.`);
  }
}
