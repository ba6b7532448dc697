// A charge is a failure that is the message's own. This file counts it, and decides what follows.

import { InvalidBody } from '../core/errors.js';
import { type Failure, type History, withAllAttempts } from '../core/history.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { describe, namesAnOutage, shortened } from '../errors/index.js';
import { ask } from './callbacks.js';
import type { AfterFailure, Ruling, Situation, WaitOutcome } from './decision.js';
import type { Treatment } from './policy.js';
import { waitAfter } from './schedule.js';
import { floorSeconds, holdWaitSeconds, SPARED_SECONDS } from './waits.js';

/** One crash proves nothing: a neighbour's stray promise, or an end that could not be recorded, looks the same. */
export const CRASHES_TO_CONFIRM = 2;
/** How many of a message's runs can be free for a late start, and how many more for doubt about an outage. */
export const MAX_EXCUSES = 5;

const LIMITS = ['backstop', 'retention'] as const;

export interface Charge {
  readonly outcome: 'charge';
  readonly error: unknown;
  /** When the run started. */
  readonly at: number;
  readonly namesAnOutage: boolean;
  /** The rule that matched, or the handler's own options. */
  readonly treatment: Treatment;
  /** The reason of the verdict, if it comes to one. */
  readonly reason: Reason;
  /** If it counts, no attempt is left. */
  readonly isLast: boolean;
  /** It is not, where the user has ruled out a second run, or the message is too old. */
  readonly canBeSpared: boolean;
}

export function toCharge(
  situation: Situation,
  error: unknown,
  treatment: Treatment,
  reason: Reason,
  at: number,
): Charge {
  const { attempts, action } = treatment;
  const charge = { outcome: 'charge', error, at, treatment, reason, namesAnOutage: false } as const;
  if (action !== 'retry' || reason === 'invalid-body') return { ...charge, isLast: true, canBeSpared: false };
  const counted = count(situation.history, charge);
  const isSpent = isTooOld(situation) || (attempts !== 'unlimited' && counted.attempt >= attempts);
  return {
    ...charge,
    isLast: isSpent && !needsConfirming(charge, counted),
    canBeSpared: attempts !== 1 && !isTooOld(situation),
    namesAnOutage: reason !== 'crashed' && isOutageError(situation, error),
  };
}

function isOutageError({ policy, mistakes }: Situation, error: unknown): boolean {
  if (!policy.outage) return false;
  const { isOutageError } = policy.outage;
  const answer = ask('isOutageError', () => isOutageError?.(error), mistakes);
  return typeof answer === 'boolean' ? answer : namesAnOutage(error);
}

const isTooOld = ({ ageSeconds, policy }: Situation): boolean => ageSeconds >= policy.maxAgeSeconds;

export function decideCharge(situation: Situation, charge: Charge, ruling: Ruling): AfterFailure {
  const history = { ...situation.history, firstFailedAt: situation.history.firstFailedAt ?? charge.at };
  const failure = count(history, charge);
  const { treatment, error } = charge;

  if (ruling !== 'count' && ruling !== 'doubt') {
    const spared = { ...withAllAttempts(history), spared: (history.spared ?? 0) + 1 };
    const seconds = waitAfter({ ...treatment, waitSeconds: SPARED_SECONDS }, 1, error, situation);
    const decision = wait(situation, treatment, 'spare', { ...failure, history: spared }, seconds);
    return decision.outcome === 'spare' ? { ...decision, sign: ruling } : decision;
  }
  const doubted = (history.doubted ?? 0) + 1;
  if (ruling === 'doubt' && doubted <= MAX_EXCUSES) {
    const seconds = waitAfter(treatment, failure.attempt, error, situation);
    return wait(situation, treatment, 'retry', { ...failure, history: { ...history, doubted } }, seconds);
  }
  if (charge.isLast) {
    const isAge = isTooOld(situation) && treatment.action === 'retry' && charge.reason !== 'invalid-body';
    return exhaust(situation, treatment, failure, isAge ? 'too-old' : charge.reason);
  }
  if (needsConfirming(charge, failure)) return { outcome: 'retry', failure, waitSeconds: 0 };
  const seconds = charge.reason === 'crashed' ? 0 : waitAfter(treatment, failure.attempt, error, situation);
  return wait(situation, treatment, 'retry', failure, seconds);
}

function exhaust(situation: Situation, { whenExhausted }: Treatment, failure: Failure, reason: Reason): AfterFailure {
  if (whenExhausted === 'discard') return { outcome: 'discard', failure };
  return (whenExhausted === 'hold' ? hold : deadLetter)(situation, failure, reason);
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

/** A wait is open-ended if no count of attempts ends it: `RetryLater`, `'unlimited'` or an outage. */
export function wait(
  situation: Situation,
  treatment: Treatment,
  outcome: WaitOutcome,
  failure: Failure,
  askedSeconds: number,
): AfterFailure {
  const { ageSeconds, budget, now, policy } = situation;
  if (isTooOld(situation)) return exhaust(situation, treatment, failure, 'too-old');
  const isOpenEnded = outcome !== 'retry' || failure.attempts === 'unlimited';
  // An open-ended wait gives way early, for its followers' sake, but not before the message has had its usual runs.
  const { attempts, postponed, spared = 0 } = failure.history;
  const givesWay = isOpenEnded && (spared > 0 || attempts + postponed >= policy.runs);
  const limit = LIMITS.find((one) => budget[one] === 'none' || (givesWay && budget[one] === 'low'));
  if (limit) return deadLetter(situation, failure, limit);
  if (givesWay && treatment.whenExhausted === 'hold' && budget.isTimeToHold)
    return hold(situation, failure, 'backstop');

  const { openEndedSince = now } = failure.history;
  const seconds = isOpenEnded ? Math.max(askedSeconds, floorSeconds((now - openEndedSince) / 1000)) : askedSeconds;
  const history = isOpenEnded ? { ...failure.history, openEndedSince } : failure.history;
  const waitSeconds = Math.min(seconds, budget.longestWaitSeconds, Math.ceil(policy.maxAgeSeconds - ageSeconds));
  return { outcome, failure: { ...failure, history }, waitSeconds };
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
