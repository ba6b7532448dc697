// What becomes of a message that has failed, within `maxAgeSeconds` and the queue's limits.

import { InvalidBody } from '../core/errors.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { describe, shortened } from '../errors/index.js';
import type { Decided, Decision, Failure, Situation, WaitCause } from './outcomes.js';
import type { Treatment } from './policy.js';
import { step } from './state-machine.js';
import { floorSeconds, holdWaitSeconds } from './wait-lengths.js';

const LIMITS = ['backstop', 'retention'] as const;

export const isTooOld = (situation: Situation): boolean => secondsUntilTooOld(situation) <= 0;

/** The retry of a hold gives a message its time again, with its attempts. */
function secondsUntilTooOld({ ageSeconds, tracking, now, policy }: Situation): number {
  const { retriedAt } = tracking.counts;
  return policy.maxAgeSeconds - (retriedAt === undefined ? ageSeconds : (now - retriedAt) / 1000);
}

/** It waits for about `askedSeconds`, unless a limit leaves no room for that. */
export function wait(
  situation: Situation,
  treatment: Treatment,
  failure: Failure,
  cause: WaitCause,
  askedSeconds: number,
): Decided {
  const { tracking, now, policy } = situation;
  if (isTooOld(situation)) return { tracking, decision: exhaust(situation, treatment, failure, 'too-old') };
  const wouldBeHeld = treatment.whenExhausted === 'hold';
  const budget = wouldBeHeld ? situation.holdBudget : situation.budget;

  // No count of attempts ends an open-ended wait. So it gives way early, for its followers' sake, but not before the
  // message has had its usual runs.
  const { failedRuns, free, openEndedSince = now } = tracking.counts;
  const isOpenEnded = cause.state !== 'retrying' || failure.attempts === 'unlimited';
  const givesWay = isOpenEnded && (free.spared > 0 || failedRuns + free.postponed >= policy.runs);
  const limit = LIMITS.find((one) => budget[one] === 'none' || (givesWay && budget[one] === 'low'));
  if (limit) return { tracking, decision: deadLetter(situation, failure, limit, wouldBeHeld) };
  if (givesWay && wouldBeHeld && budget.isTimeToHold)
    return { tracking, decision: hold(situation, failure, 'backstop') };

  const seconds = Math.max(askedSeconds, isOpenEnded ? floorSeconds((now - openEndedSince) / 1000) : 0);
  const secondsLeft = secondsUntilTooOld(situation);
  const waitSeconds = Math.min(seconds, budget.longestWaitSeconds, Math.ceil(secondsLeft));
  const tooOldAt = wouldBeHeld ? undefined : now + secondsLeft * 1000;
  return {
    tracking: isOpenEnded ? step(tracking, { type: 'open-ended', now }) : tracking,
    decision: { outcome: 'wait', ...cause, failure, waitSeconds, tooOldAt },
  };
}

/** It has no attempt left. */
export function exhaust(
  situation: Situation,
  { whenExhausted }: Treatment,
  failure: Failure,
  reason: Reason,
): Decision {
  if (whenExhausted === 'discard') return { outcome: 'discard', failure };
  return (whenExhausted === 'hold' ? hold : deadLetter)(situation, failure, reason);
}

function hold(situation: Situation, failure: Failure, reason: Reason): Decision {
  const next = holdOrLimit(situation);
  if (typeof next !== 'number') return deadLetter(situation, failure, next, true);
  return { outcome: 'hold', failure, waitSeconds: next, verdict: verdictOn(situation, failure, reason) };
}

/** The seconds of a held message's next wait, or else the limit of the queue that ends the hold. */
export function holdOrLimit({ holdBudget: budget }: Situation): number | (typeof LIMITS)[number] {
  const seconds = Math.min(holdWaitSeconds(budget.spareSeconds, budget.spareReceives), budget.longestWaitSeconds);
  return LIMITS.find((limit) => budget[limit] !== 'plenty') ?? seconds;
}

function deadLetter(situation: Situation, failure: Failure, reason: Reason, closesGroup = false): Decision {
  return { outcome: 'dead-letter', verdict: verdictOn(situation, failure, reason), failure, closesGroup };
}

/** For a message that has not run in this invocation. */
export function closeGroup(situation: Situation, reason: Reason, error: string): Decision {
  return { outcome: 'dead-letter', verdict: toVerdict(situation, reason, error), closesGroup: true };
}

function verdictOn(situation: Situation, { error, described }: Failure, reason: Reason): Verdict {
  const detail = reason === 'invalid-body' && error instanceof InvalidBody ? error.detail : undefined;
  const { mistakes, policy } = situation;
  const text = detail ? policy.describe(error, mistakes, shortened(`${describe(error)}: ${detail}`)) : described;
  return toVerdict(situation, reason, text);
}

export function toVerdict({ tracking, now, requestId }: Situation, reason: Reason, error: string): Verdict {
  return { reason, error, attempts: tracking.counts.failedRuns, at: new Date(now).toISOString(), requestId };
}
