import { messageLine } from '../message-file/format.js';
import type { LineFile } from '../message-file/line-file.js';
import type { Diagnose } from './diagnosis.js';
import { type Destination, type Moved, type MoveOptions, moveDeadLetters } from './move.js';
import { isOurs, type Queues } from './queues.js';

/** Moves dead letters to a file. A line has no deduplication id, so that each `send` of it is a new message. */
export function drain(queues: Queues, file: LineFile, diagnose: Diagnose, options: MoveOptions): Promise<Moved> {
  const store: Destination['store'] = async (letters) => {
    const diagnoses = await diagnose(letters);
    for (const [place, letter] of letters.entries()) file.add(messageLine(letter, { deadLetter: diagnoses[place] }));
    file.commit();
    return letters;
  };
  file.commitName();
  return moveDeadLetters(queues, { accepts: (letter) => isOurs(queues, false, letter), store }, options);
}
