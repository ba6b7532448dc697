import type { BatchResultErrorEntry } from '@aws-sdk/client-sqs';
import { SQS } from '../../lambda/core/sqs.js';
import { backoff } from '../producer/pace.js';

export const CALLS_AT_ONCE = 8;
const TRIES = 6;

export type BatchCall = (
  entries: { Id: string; ReceiptHandle: string }[],
) => Promise<{ Failed?: BatchResultErrorEntry[] | undefined }>;

/** Makes a batch call for any number of receipt handles, repeats what SQS itself failed, and returns what it refused. */
export async function inBatches(handles: readonly string[], call: BatchCall): Promise<BatchResultErrorEntry[]> {
  const refused: BatchResultErrorEntry[] = [];
  let next = 0;

  async function work(): Promise<void> {
    while (next < handles.length) {
      const batch = handles.slice(next, next + SQS.batchEntries);
      next += batch.length;
      let entries = batch.map((ReceiptHandle, place) => ({ Id: String(place), ReceiptHandle }));
      for (let tries = 1; entries.length > 0; tries++) {
        if (tries > 1) await backoff(tries);
        const { Failed = [] } = await call(entries);
        const again = Failed.filter(({ SenderFault }) => !SenderFault && tries < TRIES);
        refused.push(...Failed.filter((failure) => !again.includes(failure)));
        entries = entries.filter(({ Id }) => again.some((failure) => failure.Id === Id));
      }
    }
  }

  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  return refused;
}
