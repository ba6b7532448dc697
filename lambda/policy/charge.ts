// A charge is a failure that is the message's own. This file counts it, and decides what follows.

import { InvalidBody } from '../core/errors.js';
import type { Failure, History } from '../core/history.js';
import { describe, shortened } from '../core/thrown.js';
import type { Reason, Verdict } from '../core/verdict.js';
import type { AfterFailure, Situation, WaitOutcome } from './decision.js';
import type { Ruling } from './outage.js';
import type { Treatment } from './policy.js';
import { waitAfter } from './schedule.js';
import { floorSeconds, SPARED_SECONDS } from './waits.js';

/** One crash proves nothing: a neighbour's stray promise, or an end that could not be recorded, looks the same. */
export const CRASHES_TO_CONFIRM = 2;
/** How many of a message's runs can be free because the handler's own AWS calls were slow or failed. */
export const MAX_EXCUSES = 5;

export interface Charge {
  readonly outcome: 'charge';
  readonly error: unknown;
  readonly at: number;
  /** The rule that matched, or the handler's own options. */
  readonly treatment: Treatment;
  /** The reason of the verdict, if it comes to one. */
  readonly reason: Reason;
  /** If it counts, no attempt is left. */
  readonly isLast: boolean;
  /** It is not, where the user has ruled out a second run. */
  readonly canBeSpared: boolean;
}

export function toCharge({ history, now }: Situation, error: unknown, treatment: Treatment, reason: Reason): Charge {
  const { attempts, action } = treatment;
  const charge = { outcome: 'charge', error, at: now, treatment, reason } as const;
  if (action !== 'retry' || reason === 'invalid-body') return { ...charge, isLast: true, canBeSpared: false };
  const counted = count(history, charge);
  const isSpent = attempts !== 'unlimited' && counted.attempt >= attempts;
  return { ...charge, isLast: isSpent && !needsConfirming(charge, counted), canBeSpared: attempts !== 1 };
}

export function decideCharge(situation: Situation, charge: Charge, ruling: Ruling): AfterFailure {
  const before =
    ruling === 'restore' ? { ...withAllAttempts(situation.history), restored: true as const } : situation.history;
  const history = { ...before, firstFailedAt: before.firstFailedAt ?? charge.at, lastFailedAt: charge.at };
  const failure = count(history, charge);
  const { treatment, error } = charge;

  if (ruling === 'spare') {
    const spared = { ...history, spared: (history.spared ?? 0) + 1, sparedSince: history.sparedSince ?? charge.at };
    const seconds = waitAfter({ ...treatment, waitSeconds: SPARED_SECONDS }, 1, error, situation);
    return wait(situation, 'spare', { ...failure, history: spared }, seconds);
  }
  const excused = (history.excused ?? 0) + 1;
  if (ruling === 'doubt' && excused <= MAX_EXCUSES) {
    const seconds = waitAfter(treatment, failure.attempt, error, situation);
    return wait(situation, 'retry', { ...failure, history: { ...history, excused } }, seconds);
  }
  if (charge.isLast && ruling !== 'restore') {
    return treatment.whenExhausted === 'discard'
      ? { outcome: 'discard', failure }
      : deadLetter(situation, failure, charge.reason);
  }
  if (needsConfirming(charge, failure)) return { outcome: 'retry', failure, waitSeconds: 0 };
  const seconds = charge.reason === 'crashed' ? 0 : waitAfter(treatment, failure.attempt, error, situation);
  return wait(situation, 'retry', failure, seconds);
}

/** Until a run ends, crashes in a row stand in `crashes` and not in `failures`, so that a lone one can be forgiven. */
function count(
  history: History,
  { error, reason, treatment }: Pick<Charge, 'error' | 'reason' | 'treatment'>,
): Failure {
  const { attempts, counter } = treatment;
  const spent = history.failures[counter] ?? 0;
  const counted = { ...history, attempts: history.attempts + 1 };
  if (reason !== 'crashed') {
    return {
      error,
      attempt: spent + 1,
      attempts,
      history: { ...counted, failures: { ...history.failures, [counter]: spent + 1 } },
    };
  }
  const crashes = (history.crashes ?? 0) + 1;
  // A first crash on the last attempt still needs confirming, so that attempt can be made twice.
  const attempt = Math.min(spent + crashes, attempts === 'unlimited' ? Infinity : attempts);
  return { error, attempt, attempts, history: { ...counted, crashes } };
}

function needsConfirming({ reason }: Pick<Charge, 'reason'>, { history }: Failure): boolean {
  return reason === 'crashed' && (history.crashes ?? 0) < CRASHES_TO_CONFIRM;
}

export function withAllAttempts(history: History): History {
  const wait = history.wait && { ...history.wait, state: 'retrying' as const };
  return { ...history, attempts: 0, failures: {}, crashes: history.crashes && 0, wait };
}

/** A wait is open-ended if no count of attempts ends it: `RetryLater`, `'unlimited'` or an outage. */
export function wait(situation: Situation, outcome: WaitOutcome, failure: Failure, askedSeconds: number): AfterFailure {
  const { budget, now } = situation;
  const isOpenEnded = outcome !== 'retry' || failure.attempts === 'unlimited';
  const limit = limitReached(situation, failure, isOpenEnded);
  if (limit) return deadLetter(situation, failure, limit);

  const { openEndedSince = now } = failure.history;
  const seconds = isOpenEnded ? Math.max(askedSeconds, floorSeconds((now - openEndedSince) / 1000)) : askedSeconds;
  const history = isOpenEnded ? { ...failure.history, openEndedSince } : failure.history;
  return { outcome, failure: { ...failure, history }, waitSeconds: Math.min(seconds, budget.longestWaitSeconds) };
}

/**
 * The limit of the queue that forbids another wait, if any. An open-ended wait gives way as soon as a limit is low, so
 * that the followers get their attempts, but not before the message has had its usual number of runs.
 */
function limitReached({ policy, budget }: Situation, { history }: Failure, isOpenEnded: boolean): Reason | undefined {
  const givesWay = isOpenEnded && history.attempts + history.postponed + (history.spared ?? 0) >= policy.runs;
  const limits = ['backstop', 'retention'] as const;
  return limits.find((limit) => budget[limit] === 'none' || (givesWay && budget[limit] === 'low'));
}

function deadLetter(situation: Situation, failure: Failure, reason: Reason): AfterFailure {
  return { outcome: 'dead-letter', verdict: toVerdict(situation, failure, reason), failure };
}

function toVerdict({ now, requestId }: Situation, { error, history }: Failure, reason: Reason): Verdict {
  const detail = reason === 'invalid-body' && error instanceof InvalidBody ? error.detail : undefined;
  const text = detail ? shortened(`${describe(error)}: ${detail}`) : describe(error);
  return { reason, error: text, attempts: history.attempts, at: new Date(now).toISOString(), requestId };
}
