import { messageLine } from '../../message-file/format.js';
import type { LineFile } from '../../message-file/line-file.js';
import { type Moved, type MoveOptions, moveDeadLetters, type Store } from './move.js';
import type { Queues } from './queues.js';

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
