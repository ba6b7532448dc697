import { retryLeftovers } from '../../lambda/core/back-off.js';
import type { Clock } from '../../lambda/core/clock.js';
import { type History, NO_HISTORY, parseHistory } from '../../lambda/core/history.js';
import type { Table } from '../../lambda/core/ledger.js';
import type { Reason } from '../../lambda/core/verdict.js';
import type { Letter } from './letter.js';

/** Why a message is in the dead-letter queue, as far as that is known. */
export interface Diagnosis {
  /** Its id on the source queue. */
  readonly messageId: string;
  readonly reason: Reason | 'moved-by-sqs' | 'unknown';
  readonly error: string | null;
  readonly attempts: number | null;
  readonly at: string;
}

export type Diagnose = (letters: readonly Letter[]) => Promise<Diagnosis[]>;

const KEYS_PER_READ = 100;
const READS = 6;
const READ_TIMEOUT_MS = 30_000;

export function diagnosisOf({ sourceId, movedBySqs, arrivedAt, verdict: own }: Letter, history?: History): Diagnosis {
  const verdict = own ?? history?.verdict;
  return {
    messageId: sourceId,
    reason: movedBySqs ? 'moved-by-sqs' : (verdict?.reason ?? 'unknown'),
    error: verdict?.error ?? null,
    attempts: verdict?.attempts ?? (history?.version ? history.attempts : null),
    at: verdict && !movedBySqs ? verdict.at : new Date(arrivedAt).toISOString(),
  };
}

/** The ledger's rows for these letters, by source id. */
export async function historiesOf(
  letters: readonly Letter[],
  ledger: Table,
  clock: Clock,
): Promise<Map<string, History>> {
  const histories = new Map<string, History>();
  for (let start = 0; start < letters.length; start += KEYS_PER_READ) {
    const all = letters.slice(start, start + KEYS_PER_READ).map(({ sourceId }) => sourceId);
    const unread = await retryLeftovers(all, { clock, maxTries: READS }, async (ids) => {
      for (const [id, row] of await ledger.read(ids, AbortSignal.timeout(READ_TIMEOUT_MS))) {
        histories.set(id, parseHistory(row) ?? NO_HISTORY);
      }
      return ids.filter((id) => !histories.has(id));
    });
    if (unread.items.length > 0) throw new Error('DynamoDB keeps leaving rows unread.');
  }
  return histories;
}
