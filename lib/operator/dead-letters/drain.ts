import { messageLine } from '../../message-file/format.js';
import { LineFile } from '../../message-file/line-file.js';
import { OperatorError } from '../errors.js';
import { type Moved, type MoveOptions, moveDeadLetters, type Store } from './move.js';
import type { Queues } from './queues.js';

/** `drain` to a new file. */
export function drainTo(queues: Queues, path: string, options: MoveOptions): Promise<Moved> {
  const file = create(path);
  return drain(queues, file, options).finally(() => file.close());
}

/** Moves dead letters to a file. A line has no deduplication id, so that each `send` of it is a new message. */
export async function drain(queues: Queues, file: LineFile, options: MoveOptions): Promise<Moved> {
  const store: Store = async (letters) => {
    for (const letter of letters) {
      // "unknown" is no FIFO queue's name, so `send` refuses the line until it is told where it belongs.
      const queue = letter.owner === 'ours' ? queues.source.name : (letter.queue ?? 'unknown');
      file.add(messageLine(letter, { queue, deadLetter: letter.diagnosis }));
    }
    file.commit();
    return letters;
  };
  file.commitName();
  return moveDeadLetters(queues, store, options);
}

function create(path: string): LineFile {
  if (path === '-')
    throw new OperatorError('invalid', 'A dead letter is deleted only once it is on disk, so name a file.');
  try {
    return new LineFile(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new OperatorError('invalid', `${path} exists, and may hold the only copy of its messages. Name a new file.`);
  }
}
