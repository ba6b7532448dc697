// Keeps the queue's outage record: what counts as evidence, and when an outage is over.

import { currentOutage, type FirstFailure, type OutageRecord } from '../core/outage.js';

/** An outage is wide: this many messages, of at least two groups, fail for the first time within `BREADTH_MS`. */
const BREADTH = 3;
const BREADTH_MS = 30 * 60_000;
/** A follower that succeeds this soon after its head was given up shows that the head was a poison. */
const AT_ONCE_MS = 60_000;

/** Drops the evidence that the latest success disproves, and closes an outage that is over. */
export function bringUpToDate(record: OutageRecord, now: number): OutageRecord {
  const { outage, success } = record;
  const evidence = record.evidence.filter(({ at }) => at >= (success?.startedAt ?? 0));
  if (!outage || currentOutage(record, success, now)) return { ...record, evidence };

  // No message has been spared for a long time, and no success is known: the queue was idle or paused. That ends nothing
  // for a message that still waits, but what is on record is too old to begin another outage.
  if (!success || success.startedAt <= outage.since) return { ...record, outage: undefined, evidence: [] };

  const { gaveUp } = outage;
  const werePoisons = gaveUp && success.groupId === gaveUp.groupId && success.startedAt - gaveUp.at < AT_ONCE_MS;
  return { ...endOutage(record, success.startedAt), evidence, ...(werePoisons && { dismissedAt: now }) };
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

export function isWide({ evidence }: OutageRecord): boolean {
  return evidence.length >= BREADTH && new Set(evidence.map(({ groupId }) => groupId)).size > 1;
}
