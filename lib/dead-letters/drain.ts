import { messageLine } from '../message-file/format.js';
import type { LineFile } from '../message-file/line-file.js';
import type { Letter } from './letter.js';
import type { Queues } from './queues.js';
import type { Story } from './story.js';
import { type Destination, type SweepOptions, type Swept, sweep } from './sweep.js';

export interface DrainOptions extends SweepOptions {
  readonly storiesOf: (letters: readonly Letter[]) => Promise<Story[]>;
}

/** Moves dead letters to a file. A line has no deduplication id, so that each `send` of it is a new message. */
export function drain(queues: Queues, file: LineFile, options: DrainOptions): Promise<Swept> {
  const store: Destination['store'] = async (letters) => {
    const stories = await options.storiesOf(letters);
    for (const [place, letter] of letters.entries()) file.add(messageLine(letter, stories[place]));
    file.commit();
    return letters;
  };
  file.commitName();
  const { arn } = queues.source;
  return sweep(queues, { accepts: ({ sourceArn = arn }) => sourceArn === arn, store }, options);
}
