import { finalVerdict, type History } from '../../../lambda/core/history.js';
import type { Diagnosis } from '../types/index.js';
import type { Letter } from './letter.js';
import type { Queues } from './queues.js';

export interface Diagnosed extends Letter {
  readonly diagnosis: Diagnosis;
  /** `unclaimed` names no queue, and the dead-letter queue may be shared. A guess could send it to the wrong one. */
  readonly owner: 'ours' | 'foreign' | 'unclaimed';
  /** Only the ledger can tell its cause, and that could not be asked. */
  readonly isUnread: boolean;
}

/** Tells why letters are dead, and whose they are. The ledger is asked only about those that do not say. */
export async function diagnose(queues: Queues, letters: readonly Letter[]): Promise<Diagnosed[]> {
  const { source, ledger } = queues;
  const rows = await ledger?.read(letters.filter(({ verdict }) => !verdict).map(({ sourceId }) => sourceId));
  const claims = letters.map(
    ({ queue, sourceId }) => queue ?? (rows?.get(sourceId)?.isListed ? source.name : undefined),
  );
  const withoutClaim = claims.includes(undefined) && (await queues.mayBeShared()) ? 'unclaimed' : 'ours';
  return letters.map((letter, place) => ({
    ...letter,
    diagnosis: diagnosisOf(letter, rows?.get(letter.sourceId)?.history),
    isUnread: !rows && !letter.verdict && !letter.movedBySqs,
    owner: claims[place] === undefined ? withoutClaim : claims[place] === source.name ? 'ours' : 'foreign',
  }));
}

/** A verdict stands even if its send failed and SQS moved the message later: the summary lists it under that cause. */
function diagnosisOf({ sourceId, movedBySqs, arrivedAt, verdict: own }: Letter, history?: History): Diagnosis {
  const verdict = own ?? (history && finalVerdict(history));
  return {
    messageId: sourceId,
    reason: verdict?.reason ?? (movedBySqs ? 'moved-by-sqs' : 'unknown'),
    error: verdict?.error ?? null,
    attempts: verdict?.attempts ?? history?.counts.failedRuns ?? null,
    at: verdict?.at ?? new Date(arrivedAt).toISOString(),
    ...(verdict?.by && { by: verdict.by }),
  };
}
