// A charge is a failure that is the message's own. This file counts it, and decides what follows.

import { InvalidBody } from '../core/errors.js';
import { type Failure, type History, hasEverCrashed } from '../core/history.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { describe, namesAnOutage, shortened } from '../errors/index.js';
import type { AfterFailure, Ruling, Situation, WaitOutcome } from './decision.js';
import type { Treatment } from './policy.js';
import { waitAfter } from './schedule.js';
import { floorSeconds, holdWaitSeconds, SPARED_SECONDS } from './waits.js';

/** One crash proves nothing: a neighbour's stray promise, or an end that could not be recorded, looks the same. */
export const CRASHES_TO_CONFIRM = 2;
/** How many of a message's runs can be free for a late start, and how many more for doubt about an outage. */
export const MAX_EXCUSES = 5;

/** How often a message can be evidence of a relapse. Three unreachable tenants look like one after every success. */
const MAX_RELAPSES = 3;

const LIMITS = ['backstop', 'retention'] as const;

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
  const before = ruling === 'restore' ? afterOutage(situation.history, charge) : situation.history;
  const history = { ...before, firstFailedAt: before.firstFailedAt ?? charge.at, lastFailedAt: charge.at };
  const failure = count(history, charge);
  const { treatment, error } = charge;

  if (ruling === 'spare' || ruling === 'spare-contradicted') {
    const spared = afterSparing(history, charge, ruling);
    const seconds = waitAfter({ ...treatment, waitSeconds: SPARED_SECONDS }, 1, error, situation);
    return wait(situation, treatment, 'spare', { ...failure, history: spared }, seconds);
  }
  const doubted = (history.doubted ?? 0) + 1;
  if (ruling === 'doubt' && doubted <= MAX_EXCUSES) {
    const seconds = waitAfter(treatment, failure.attempt, error, situation);
    return wait(situation, treatment, 'retry', { ...failure, history: { ...history, doubted } }, seconds);
  }
  if (charge.isLast && ruling !== 'restore') {
    if (treatment.whenExhausted === 'discard') return { outcome: 'discard', failure };
    return (treatment.whenExhausted === 'hold' ? hold : deadLetter)(situation, failure, charge.reason);
  }
  if (needsConfirming(charge, failure)) return { outcome: 'retry', failure, waitSeconds: 0 };
  const seconds = charge.reason === 'crashed' ? 0 : waitAfter(treatment, failure.attempt, error, situation);
  return wait(situation, treatment, 'retry', failure, seconds);
}

function afterSparing(history: History, { at }: Charge, ruling: Ruling): History {
  return {
    ...history,
    spared: (history.spared ?? 0) + 1,
    sparedSince: history.sparedSince ?? at,
    ...(ruling === 'spare-contradicted' && { contradictions: (history.contradictions ?? 0) + 1 }),
    ...(mayCheckAgain(history) && { checking: undefined, doubted: 1 }),
  };
}

/** A health check that has crashed gets one more chance. If it always crashes, the message must run without it. */
export function mayCheckAgain({ checking, doubted }: History): boolean {
  return Boolean(checking) && !doubted;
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
  return { error, attempt, attempts, isCrash: true, history: { ...counted, crashes } };
}

function needsConfirming({ reason }: Pick<Charge, 'reason'>, { history }: Failure): boolean {
  return reason === 'crashed' && (history.crashes ?? 0) < CRASHES_TO_CONFIRM;
}

/**
 * A database can come back for one second and fail again. One success then ends the outage, and every head fails anew.
 * Retries are no evidence, so that would pass for a poison in every group. Hence a failure after an outage counts as a
 * first failure again, if its error names an outage.
 */
function afterOutage(history: History, { error }: Charge): History {
  const restored = (history.restored ?? 0) + 1;
  const isRelapse = restored <= MAX_RELAPSES && namesAnOutage(error);
  return { ...withAllAttempts(history), restored, firstFailedAt: isRelapse ? undefined : history.firstFailedAt };
}

export function withAllAttempts(history: History): History {
  const wait = history.wait && { ...history.wait, state: 'retrying' as const };
  return { ...history, attempts: 0, failures: {}, crashes: hasEverCrashed(history) ? 0 : undefined, wait };
}

/** A wait is open-ended if no count of attempts ends it: `RetryLater`, `'unlimited'` or an outage. */
export function wait(
  situation: Situation,
  { whenExhausted }: Treatment,
  outcome: WaitOutcome,
  failure: Failure,
  askedSeconds: number,
): AfterFailure {
  const { budget, now, policy } = situation;
  const isOpenEnded = outcome !== 'retry' || failure.attempts === 'unlimited';
  // An open-ended wait gives way early, for its followers' sake, but not before the message has had its usual runs.
  const { attempts, postponed, spared = 0 } = failure.history;
  const givesWay = isOpenEnded && attempts + postponed + spared >= policy.runs;
  const limit = LIMITS.find((one) => budget[one] === 'none' || (givesWay && budget[one] === 'low'));
  if (limit) return deadLetter(situation, failure, limit);
  if (givesWay && whenExhausted === 'hold' && budget.isTimeToHold) return hold(situation, failure, 'backstop');

  const { openEndedSince = now } = failure.history;
  const seconds = isOpenEnded ? Math.max(askedSeconds, floorSeconds((now - openEndedSince) / 1000)) : askedSeconds;
  const history = isOpenEnded ? { ...failure.history, openEndedSince } : failure.history;
  return { outcome, failure: { ...failure, history }, waitSeconds: Math.min(seconds, budget.longestWaitSeconds) };
}

function hold(situation: Situation, failure: Failure, reason: Reason): AfterFailure {
  const next = holdOrLimit(situation);
  if (typeof next !== 'number') return deadLetter(situation, failure, next);
  return { outcome: 'hold', failure, waitSeconds: next, verdict: verdictOn(situation, failure, reason) };
}

/** The seconds of a held message's next wait, or else the limit of the queue that ends the hold. */
export function holdOrLimit({ budget }: Situation): number | (typeof LIMITS)[number] {
  const seconds = Math.min(holdWaitSeconds(budget.spareSeconds, budget.spareReceives), budget.longestWaitSeconds);
  return LIMITS.find((limit) => budget[limit] !== 'plenty') ?? seconds;
}

function deadLetter(situation: Situation, failure: Failure, reason: Reason): AfterFailure {
  return { outcome: 'dead-letter', verdict: verdictOn(situation, failure, reason), failure };
}

function verdictOn(situation: Situation, { error, history }: Failure, reason: Reason): Verdict {
  const detail = reason === 'invalid-body' && error instanceof InvalidBody ? error.detail : undefined;
  const text = detail ? shortened(`${describe(error)}: ${detail}`) : describe(error);
  return toVerdict(situation, reason, text, history.attempts);
}

export function toVerdict({ now, requestId }: Situation, reason: Reason, error: string, attempts: number): Verdict {
  return { reason, error, attempts, at: new Date(now).toISOString(), requestId };
}
