import type { BatchResultErrorEntry as Refusal } from '@aws-sdk/client-sqs';
import { retryLeftovers } from '../../../lambda/core/back-off.js';
import type { Clock } from '../../../lambda/core/clock.js';
import { SQS } from '../../../lambda/core/sqs.js';
import { unthrottled } from '../throttle.js';

export const CALLS_AT_ONCE = 8;
const TRIES = 6;

export type BatchCall = (
  entries: { Id: string; ReceiptHandle: string }[],
) => Promise<{ Failed?: Refusal[] | undefined }>;

/**
 * Makes batch calls for the receipt handles of any number of groups, repeats what SQS itself failed, and returns what it
 * refused. A group goes in one call, so that a kill cannot leave half of it released.
 */
export async function inBatches(clock: Clock, groups: readonly string[][], call: BatchCall): Promise<Refusal[]> {
  const refused: Refusal[] = [];
  const batches = packed(groups).values();

  async function work(): Promise<void> {
    for (const batch of batches) {
      const all = batch.map((ReceiptHandle, place) => ({ Id: String(place), ReceiptHandle }));
      await retryLeftovers(all, { clock, maxTries: TRIES }, async (entries, earlierTries) => {
        const { Failed = [] } = await unthrottled(clock, () => call([...entries]));
        const again = Failed.filter(({ SenderFault }) => !SenderFault && earlierTries + 1 < TRIES);
        refused.push(...Failed.filter((failure) => !again.includes(failure)));
        return entries.filter(({ Id }) => again.some((failure) => failure.Id === Id));
      });
    }
  }

  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  return refused;
}

/** SQS shows at most ten of a group, so each fits a batch. */
function packed(groups: readonly string[][]): string[][] {
  const batches: string[][] = [];
  for (const handles of groups) {
    const last = batches.at(-1);
    if (last && last.length + handles.length <= SQS.batchEntries) last.push(...handles);
    else batches.push([...handles]);
  }
  return batches;
}
