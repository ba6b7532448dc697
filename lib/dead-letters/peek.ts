import { SQS } from '../../lambda/core/sqs.js';
import { totalIn } from '../sqs/queue-state.js';
import { Leases } from './leases.js';
import type { Letter } from './letter.js';
import type { Queues } from './queues.js';

export interface PeekOptions {
  readonly group?: string | undefined;
  readonly max: number;
  readonly signal: AbortSignal;
  readonly onProgress: (seen: number) => void;
}

export interface View {
  /** Each group in order. */
  readonly letters: readonly Letter[];
  /** There may be more that match. */
  readonly partial: boolean;
}

/** The first letters of each group. SQS has no way to look but to receive, so they are leased until the end. */
export async function peek(queues: Queues, options: PeekOptions): Promise<View> {
  const { deadLetters } = queues;
  if (deadLetters.redrive) {
    throw new Error(
      `${deadLetters.name} has a redrive policy of its own, so looking at its messages could move them on. ` +
        'Remove that policy, or read them with "unjam dlq drain".',
    );
  }
  const { group, max, signal, onProgress } = options;
  const total = totalIn(deadLetters);
  const matches = ({ groupId }: Letter): boolean => group === undefined || groupId === group;

  return Leases.open(queues, async (leases) => {
    const found = new Map<string, Letter>();
    const askedAgain = new Set<string>();
    let mayHaveMore = group === undefined;
    while (found.size < max) {
      signal.throwIfAborted();
      const batch = await leases.receive(SQS.batchEntries, { wait: true });
      if (batch.length === 0) break;
      for (const letter of batch.filter(matches)) found.set(letter.id, letter);
      onProgress(leases.size);

      // A batch of 7 of group a and 3 of b may have cut b short, and while those 3 are leased SQS hides b's rest.
      // Once they are released, b gets a batch to itself.
      const tail = cutOff(batch).filter(matches);
      const [first] = tail;
      const worthAsking = tail.length < batch.length && found.size < max && leases.size !== total;
      if (first && worthAsking && !askedAgain.has(first.groupId)) {
        askedAgain.add(first.groupId);
        await leases.release(tail);
      } else if (group !== undefined && batch.some(matches)) {
        mayHaveMore = tail.length > 0;
        break;
      }
    }

    const someUnseen = leases.size < total && (mayHaveMore || deadLetters.inFlight > 0);
    return { letters: [...found.values()].slice(0, max), partial: found.size > max || someUnseen };
  });
}

/** The letters of the group with which a full batch ends. */
function cutOff(batch: readonly Letter[]): Letter[] {
  return batch.length < SQS.batchEntries ? [] : batch.filter(({ groupId }) => groupId === batch.at(-1)?.groupId);
}
