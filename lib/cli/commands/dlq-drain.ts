import { counted } from '../../../lambda/core/text.js';
import { LineFile } from '../../message-file/line-file.js';
import { drain } from '../../operator/dead-letters/drain.js';
import { leftovers, type MovingOptions, watched } from '../dlq/moving.js';
import { openQueues } from '../dlq/open.js';
import { reportDone } from '../output.js';

export async function run(options: MovingOptions & { file: string }): Promise<void> {
  const queues = await openQueues(options);
  const file = create(options.file);
  const moved = await drain(queues, file, watched('Drained', options)).finally(() => file.close());
  const left = await leftovers(queues, options, moved, {
    resume: 'Keep the file, and drain the rest to another. Any that SQS failed to delete will be in both.',
    withFile: 'Keep its file: "unjam send" takes the same filters.',
  });

  const drained = moved.ids.length;
  reportDone(
    options,
    { deadLetterQueueUrl: queues.deadLetters.url, drained, file: drained > 0 ? file.path : null, ...left.fields },
    drained > 0
      ? [
          `Drained ${counted(drained, 'dead letter')} to ${file.path}.`,
          'Mend them there, and resend with "unjam send".',
        ]
      : [`Drained nothing from ${queues.deadLetters.name}.`],
  );
  left.tell();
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
