// Tells an outage from poisons. Attempts are counted as ever; only when the last one has failed is the question asked.

import type { History } from '../core/history.js';
import { currentOutage, type FirstFailure, type Outage, type OutageRecord, type Sign } from '../core/outage.js';
import { describe } from '../core/thrown.js';
import { namesAnOutage } from './outage-errors.js';
import { HIGHEST_FLOOR_SECONDS } from './waits.js';

/** An outage is wide: this many messages, of at least two groups, fail for the first time within `BREADTH_MS`. */
const BREADTH = 3;
const BREADTH_MS = 30 * 60_000;
/** How often the record is renewed while messages are spared. */
const CONFIRM_EVERY_MS = 5 * 60_000;
/** A follower that succeeds this soon after its head was given up shows that the head was a poison. */
const AT_ONCE_MS = 60_000;

/** What the queue's recent past means for one failure. */
export type Ruling =
  /** The failure counts. */
  | 'count'
  /** An outage has ended since the message began to fail, so this is its first failure that counts. */
  | 'restore'
  /** It was the last attempt, and is given back. */
  | 'spare'
  /** It was the last attempt, and the record could not be read. */
  | 'doubt';

/** A message whose last attempt has just failed. */
export interface LastFailure {
  readonly groupId: string;
  /** Without this failure. */
  readonly history: History;
  readonly error: unknown;
  /** What `healthCheck` says, if there is one. */
  readonly isHealthy: boolean | undefined;
  readonly patienceMs: number;
  readonly now: number;
}

/** Drops the evidence that the latest success disproves, and closes an outage that is over. */
export function bringUpToDate(record: OutageRecord, now: number): OutageRecord {
  const { outage, success } = record;
  const evidence = record.evidence.filter(({ at }) => at >= (success?.startedAt ?? 0));
  if (!outage || currentOutage(record, success, now)) return { ...record, evidence };

  const { gaveUp } = outage;
  const werePoisons = gaveUp && success?.groupId === gaveUp.groupId && success.startedAt - gaveUp.at < AT_ONCE_MS;
  const endedAt = Math.max(outage.confirmedAt, success?.startedAt ?? 0);
  return { ...endOutage(record, endedAt), evidence, ...(werePoisons && { dismissedAt: now }) };
}

export function endOutage({ outage, ...record }: OutageRecord, endedAt: number): OutageRecord {
  return outage ? { ...record, endedAt } : record;
}

/** Adds a first failure only if that can change the answer, since every failing invocation would write the one row. */
export function withEvidence(record: OutageRecord, failure: FirstFailure): OutageRecord {
  const isDisproved = failure.at < (record.success?.startedAt ?? 0);
  const isKnown = record.evidence.some(({ messageId }) => messageId === failure.messageId);
  if (isDisproved || isKnown || isWide(record)) return record;

  const all = [...record.evidence, failure].toSorted((a, b) => b.at - a.at);
  const recent = all.filter(({ at }) => at >= (all[0]?.at ?? 0) - BREADTH_MS);
  const next = { ...record, evidence: recent };
  // Until another group fails, the latest two of one group are all that it takes.
  return isWide(next) ? next : { ...record, evidence: recent.slice(0, BREADTH - 1) };
}

function isWide({ evidence }: OutageRecord): boolean {
  return evidence.length >= BREADTH && new Set(evidence.map(({ groupId }) => groupId)).size > 1;
}

/**
 * Whether an outage that is now over has taken attempts from this message. One that was spared always gets them back.
 * Any other does so once, or a poison with long waits would never go on a queue where short outages are common.
 */
export function isOwedAttempts({ outage, endedAt = 0, dismissedAt = 0 }: OutageRecord, history: History): boolean {
  const { firstFailedAt = Infinity, lastFailedAt = 0, restored, wait } = history;
  if (dismissedAt > lastFailedAt && endedAt < lastFailedAt) return false;
  return wait?.state === 'spared' ? !outage || endedAt > lastFailedAt : !restored && firstFailedAt < endedAt;
}

/** Rules on a last failure. `record` is up to date; the one that is returned is to be stored in its place. */
export function ruleOnLastFailure(given: OutageRecord, failure: LastFailure): [Ruling, OutageRecord] {
  const { groupId, history, isHealthy, now, patienceMs } = failure;
  const record = isHealthy ? endOutage(given, now) : given;
  const { dismissedAt = -Infinity, outage } = record;
  const isDismissed = now < dismissedAt + patienceMs || dismissedAt > (history.lastFailedAt ?? now);
  const sign = isDismissed ? undefined : signOfOutage(record, failure);
  // The check says "down" whatever the record says. Any other sign may be left over from an outage that has ended.
  if (sign !== 'health-check' && isOwedAttempts(record, history)) return ['restore', record];
  if (!sign) return ['count', record];

  if (sign === 'health-check') {
    const hasWaitedEnough = now >= (history.sparedSince ?? now) + patienceMs;
    if (isCheckDoubtful(record, failure) && hasWaitedEnough) return ['count', record];
  } else if (outage && isTimeToGiveUp(outage, failure)) {
    return ['count', { ...record, outage: { ...outage, confirmedAt: now, gaveUp: { at: now, groupId } } }];
  }

  if (outage && now < outage.confirmedAt + CONFIRM_EVERY_MS) return ['spare', record];
  return [
    'spare',
    { ...record, outage: { since: now, error: describe(failure.error), ...outage, sign, confirmedAt: now } },
  ];
}

function signOfOutage(record: OutageRecord, { error, history, isHealthy }: LastFailure): Sign | undefined {
  if (isHealthy !== undefined) return isHealthy ? undefined : 'health-check';
  if (isWide(record)) return 'breadth';
  // Once its attempts were restored, its error is no longer enough, or one unreachable tenant would never go.
  return namesAnOutage(error) && !history.restored && !hasSucceededSince(record, history) ? 'error' : undefined;
}

/** Other runs succeed while the check keeps failing. That is a partial outage, or else the check is broken. */
export function isCheckDoubtful(record: OutageRecord, { history, isHealthy }: LastFailure): boolean {
  return isHealthy === false && history.sparedSince !== undefined && hasSucceededSince(record, history);
}

function hasSucceededSince({ success }: OutageRecord, { lastFailedAt = 0 }: History): boolean {
  return (success?.startedAt ?? 0) > lastFailedAt;
}

/**
 * Poisons at the head of every group look just like an outage. So one message is given up each time that patience runs
 * out, to see whether its follower succeeds. That is always in the same group, to leave gaps in only one. Another
 * group's turn comes if the first has not claimed its own within the longest wait, since it must then be empty.
 */
function isTimeToGiveUp({ since, gaveUp }: Outage, { groupId, now, patienceMs }: LastFailure): boolean {
  const dueAt = (gaveUp?.at ?? since) + patienceMs;
  const isItsTurn = !gaveUp || gaveUp.groupId === groupId;
  return now >= (isItsTurn ? dueAt : dueAt + HIGHEST_FLOOR_SECONDS * 1000);
}
