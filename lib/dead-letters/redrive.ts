import { pause } from '../../lambda/core/clock.js';
import { type Failure, FifoProducer, SendError } from '../producer/index.js';
import type { Letter } from './letter.js';
import { type Destination, type Moved, type MoveOptions, moveDeadLetters } from './move.js';
import { isOurs, isShared, type Queues } from './queues.js';

export interface Redriven extends Moved {
  /** The letters that the queue refused. Each stays, with its followers. */
  readonly failed: readonly Failure[];
}

/**
 * SQS drops a message whose deduplication id it has seen in the last five minutes. So this differs from the id of the
 * first send. And it is the same in every run: a letter that a killed run sent but did not delete arrives only once.
 */
const deduplicationIdOf = ({ id }: Letter): string => `redrive-${id}`;

/** Sends dead letters back to the end of their groups. As new messages, they have all their attempts again. */
export async function redrive(queues: Queues, options: MoveOptions): Promise<Redriven> {
  const producer = new FifoProducer({ queueUrl: queues.source.url, client: queues.sqs });
  const failed: Failure[] = [];

  const store: Destination['store'] = async (letters, halt) => {
    const messages = letters.map((letter) => ({ ...letter, deduplicationId: deduplicationIdOf(letter) }));
    try {
      await producer.send(messages, { signal: options.signal });
      return letters;
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      if (error.cause) halt(error.cause);
      else failed.push(...error.failed);
      const unsent = new Set(error.unsent.map(({ deduplicationId }) => deduplicationId));
      return letters.filter((letter) => !unsent.has(deduplicationIdOf(letter)));
    }
  };

  // SQS tells its time to the second: after a start at 10:00:00.3, letters from before 10:00:01 are taken. Without the
  // pause, one that is redriven at once and fails again at 10:00:00.9 would be redriven a second time.
  const [shared] = await Promise.all([isShared(queues), pause(queues.clock, 1000)]);
  const accepts = (letter: Letter): boolean => isOurs(queues, shared, letter);
  return { ...(await moveDeadLetters(queues, { accepts, store }, options)), failed };
}
