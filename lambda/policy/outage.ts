// Tells an outage from poisons. Attempts are counted as ever; only when the last one has failed is the question asked.

import type { History } from '../core/history.js';
import type { Outage, OutageRecord, Sign } from '../core/outage.js';
import { describe, namesAnOutage } from '../errors/index.js';
import { type Charge, mayCheckAgain } from './charge.js';
import type { Ruling } from './decision.js';
import { endOutage, isWide } from './evidence.js';
import type { Policy } from './policy.js';
import { HIGHEST_FLOOR_SECONDS } from './waits.js';

/** A message that has failed while others succeeded begins an outage only once nothing has for this long. */
const SILENCE_MS = 5_000;
/** How often the record is renewed while messages are spared. */
const CONFIRM_EVERY_MS = 5 * 60_000;
/**
 * How often other runs must have contradicted the health check before it is taken to be broken. A sound one is
 * contradicted too, when the dependency returns during a run that hangs, or for just a moment. After two hours of
 * outage, that alone must not give up every head.
 */
const CONTRADICTIONS = 3;

export interface Ruled {
  readonly ruling: Ruling;
  /** The record, to be stored in place of the one that was ruled on. */
  readonly record: OutageRecord;
  /** What holds instead if it cannot be stored. */
  readonly unlessStored?: Ruling;
}

/** A message whose last attempt has just failed. */
export interface LastFailure {
  readonly groupId: string;
  /** Without this failure. */
  readonly history: History;
  readonly charge: Charge;
  /** What `healthCheck` says, if there is one. */
  readonly isHealthy: boolean | undefined;
  readonly patienceMs: number;
  readonly now: number;
}

/**
 * Whether an outage that is now over has taken attempts from this message. One that was spared always gets them back.
 * Any other does so once, or a poison with long waits would never go on a queue where short outages are common.
 */
export function isOwedAttempts(record: OutageRecord, history: History): boolean {
  const { endedAt = 0, dismissedAt = 0 } = record;
  const { firstFailedAt = Infinity, lastFailedAt = 0, restored } = history;
  if (!isSpared(history)) return !restored && firstFailedAt < endedAt;
  // An operator who dismisses an outage says that there was none. Otherwise, any success shows that it is over.
  return endedAt > lastFailedAt || (dismissedAt < lastFailedAt && hasSucceededSince(record, history));
}

/** Rules on a last failure, given a record that is up to date. */
export function ruleOnLastFailure(given: OutageRecord, failure: LastFailure): Ruled {
  const { charge, groupId, history, isHealthy, now, patienceMs } = failure;
  const record = isHealthy ? endOutage(given, now) : given;
  const { dismissedAt = -Infinity, outage } = record;
  // A dismissal lasts for the patience, and beyond that for a message that has not run since.
  const isDismissed = now < dismissedAt + patienceMs || dismissedAt > (history.lastFailedAt ?? now);
  const sign = isDismissed ? undefined : signOfOutage(record, failure);
  // A check that says "down" has the last word. Any other sign may be left over from an outage that has ended.
  const isOver = isOwedAttempts(record, history) || (isHealthy && isSpared(history) && !isDismissed);
  if (isOver && sign !== 'health-check') return { ruling: 'restore', record };
  if (!sign) return { ruling: 'count', record };

  const ruling = isCheckDoubtful(record, failure) ? 'spare-contradicted' : 'spare';
  if (sign === 'health-check') {
    const isBroken = ruling === 'spare-contradicted' && (history.contradictions ?? 0) + 1 >= CONTRADICTIONS;
    const hasWaitedEnough = now >= (history.sparedSince ?? now) + patienceMs;
    if (isBroken && hasWaitedEnough) return { ruling: 'count', record };
  } else if (outage && isTimeToGiveUp(outage, failure)) {
    // Several invocations can get here at once. Only the one whose record is stored gives up.
    const gaveUp = { ...outage, confirmedAt: now, gaveUp: { at: now, groupId } };
    return { ruling: 'count', record: { ...record, outage: gaveUp }, unlessStored: 'spare' };
  }

  if (outage && now < outage.confirmedAt + CONFIRM_EVERY_MS) return { ruling, record };
  const confirmed = { since: now, error: describe(charge.error), ...outage, sign, confirmedAt: now };
  return { ruling, record: { ...record, outage: confirmed } };
}

/**
 * A run that lasts until the deadline leaves no time to ask the health check afterwards, and may still hold the
 * connection that the check needs. Asking first takes time from the run, though. So that is done only where the answer
 * may be needed, and a message that has already lacked time gets one last attempt without.
 */
export function needsCheckFirst({ otherwise: { attempts } }: Policy, history: History): boolean {
  if (history.doubted || isSpared(history)) return true;
  return Boolean(history.timedOut) && !history.excused && attempts !== 'unlimited' && history.attempts + 1 >= attempts;
}

/** For when the record cannot be read, or the check had no time to answer. */
export function ruleInDoubt({ history, isHealthy }: LastFailure): Ruling {
  return isHealthy === false || (isHealthy === undefined && isSpared(history)) ? 'spare' : 'doubt';
}

function signOfOutage(record: OutageRecord, { charge, history, isHealthy, now }: LastFailure): Sign | undefined {
  if (isHealthy !== undefined) return isHealthy ? undefined : 'health-check';
  // The process died while the check was asked, perhaps by chance. Its last answer stands until it is asked again.
  if (mayCheckAgain(history) && record.outage?.sign === 'health-check') return 'health-check';
  if (hasSucceededSince(record, history)) {
    // On a busy queue, three poisons can fail between two successes that are milliseconds apart.
    const isSilent = now - (record.success?.startedAt ?? 0) >= SILENCE_MS;
    return isWide(record) && (isSilent || record.outage) ? 'breadth' : undefined;
  }
  if (isWide(record)) return 'breadth';
  // Once its attempts were restored, its error is no longer enough, or one unreachable tenant would never go.
  if (namesAnOutage(charge.error) && !history.restored) return 'error';
  // What spared it last time has not been disproved, even if the record has lapsed during a pause.
  return isSpared(history) ? (record.outage?.sign === 'error' ? 'error' : 'breadth') : undefined;
}

const isSpared = ({ wait }: History): boolean => wait?.state === 'spared';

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
function isTimeToGiveUp({ since, gaveUp }: Outage, { charge, groupId, now, patienceMs }: LastFailure): boolean {
  // A hold lets no follower run, so it would test nothing.
  if (charge.treatment.whenExhausted === 'hold') return false;
  const dueAt = (gaveUp?.at ?? since) + patienceMs;
  const isItsTurn = !gaveUp || gaveUp.groupId === groupId;
  return now >= (isItsTurn ? dueAt : dueAt + HIGHEST_FLOOR_SECONDS * 1000);
}
