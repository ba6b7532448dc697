import { hash } from 'node:crypto';
import { pause } from '../../../lambda/core/clock.js';
import { type Failure, FifoProducer, SendError } from '../../producer/index.js';
import { checkMend } from '../mend.js';
import type { Diagnosed } from './diagnosis.js';
import { type Moved, type MoveOptions, moveDeadLetters, type Store } from './move.js';
import type { Queues } from './queues.js';

export interface RedriveOptions extends MoveOptions {
  /** Sent in place of the letter's own. */
  readonly mendedBody?: string | undefined;
  readonly force?: boolean | undefined;
  /** The source ids of letters that are only deleted, since a copy has taken their place in the queue. */
  readonly replaced?: readonly string[];
}

export interface Redriven extends Moved {
  /** The letters that the queue refused. Each stays, with its followers. */
  readonly failed?: readonly Failure[];
  /** The body that a mend replaced. */
  readonly original?: string | undefined;
}

/** Sends dead letters back to the end of their groups. As new messages, they have all their attempts again. */
export async function redrive(queues: Queues, options: RedriveOptions): Promise<Redriven> {
  const { mendedBody, force, replaced = [], signal } = options;
  const producer = new FifoProducer({ queueUrl: queues.source.url, client: queues.sqs });
  const failed: Failure[] = [];
  let original: string | undefined;

  // SQS drops a message whose deduplication id it has seen in the last five minutes. So this differs from the id of the
  // first send, and for each mended body. And it is the same in every run: a letter that a killed run sent but did not
  // delete arrives only once. So does a message with two letters, the handler's and then the backstop's. Only a letter
  // that neither of them sent has a source id that may not be its own.
  const mend = mendedBody === undefined ? '' : `-${hash('sha256', mendedBody, 'base64url')}`;
  const deduplicationIdOf = ({ id, sourceId, diagnosis }: Diagnosed): string =>
    `redrive-${diagnosis.reason === 'unknown' ? id : sourceId}${mend}`;

  const store: Store = async (letters, halt) => {
    if (mendedBody !== undefined) {
      original = letters[0]?.body;
      if (!force) checkMend(original, mendedBody);
    }
    const messages = letters
      .filter(({ sourceId }) => !replaced.includes(sourceId))
      .map((letter) => ({
        groupId: letter.groupId,
        body: mendedBody ?? letter.body,
        attributes: letter.attributes,
        traceHeader: letter.traceHeader,
        deduplicationId: deduplicationIdOf(letter),
      }));
    try {
      await producer.send(messages, { signal });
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
  await pause(queues.clock, 1000);
  return { ...(await moveDeadLetters(queues, store, options)), failed, original };
}
