import type { BatchResultErrorEntry as Refusal } from '@aws-sdk/client-sqs';
import { retryLeftovers } from '../../lambda/core/back-off.js';
import type { Clock } from '../../lambda/core/clock.js';
import { SQS } from '../../lambda/core/sqs.js';

export const CALLS_AT_ONCE = 8;
const TRIES = 6;

export type BatchCall = (
  entries: { Id: string; ReceiptHandle: string }[],
) => Promise<{ Failed?: Refusal[] | undefined }>;

/** Makes a batch call for any number of receipt handles, repeats what SQS itself failed, and returns what it refused. */
export async function inBatches(clock: Clock, handles: readonly string[], call: BatchCall): Promise<Refusal[]> {
  const refused: Refusal[] = [];
  let next = 0;

  async function work(): Promise<void> {
    while (next < handles.length) {
      const batch = handles.slice(next, next + SQS.batchEntries);
      next += batch.length;
      const all = batch.map((ReceiptHandle, place) => ({ Id: String(place), ReceiptHandle }));
      await retryLeftovers(all, { clock, maxTries: TRIES }, async (entries, earlierTries) => {
        const { Failed = [] } = await call([...entries]);
        const again = Failed.filter(({ SenderFault }) => !SenderFault && earlierTries + 1 < TRIES);
        refused.push(...Failed.filter((failure) => !again.includes(failure)));
        return entries.filter(({ Id }) => again.some((failure) => failure.Id === Id));
      });
    }
  }

  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  return refused;
}
