import type { Ending, TimedOut } from '../core/ending.js';
import { InvalidBody, isRetryLater } from '../core/errors.js';
import type { Failure } from '../core/history.js';
import { describe, errorsIn, orElse, shortened } from '../core/thrown.js';
import type { Attempts } from '../core/user-code.js';
import type { Reason } from '../core/verdict.js';
import type { Decision, Situation, Turn } from './decision.js';
import { firstMatch } from './rules.js';
import { waitAfter } from './schedule.js';

/** A run, and what else took time from it. */
export interface Run extends Turn {
  readonly ending: Ending;
  /** Before it started, one of the handler's own AWS calls had to be repeated. */
  readonly awsWasSlow: boolean;
  /** Loading the SDK and reading the ledger come before every retry, so a start by this time is not late. */
  readonly onTimeUntil: number;
}

/** What a run's ending means for its message. Faults in the user's predicates and wait functions go to `mistakes`. */
export function decide(situation: Situation, run: Run, mistakes: Set<string>): Decision {
  const { ending } = run;
  if (ending.kind === 'returned') return { outcome: 'succeed', record: run.isolated || situation.policy.checkpoint };
  if (ending.kind === 'threw') return decideFailure(situation, ending.error, 'attempts-exhausted', mistakes);
  return excuseTimeout(run, ending) ?? decideFailure(situation, ending.error, 'timed-out', mistakes);
}

/** A timeout is not the message's own if something else took the time that it lacked. */
function excuseTimeout(run: Run, { limit, startedAt, eventLoopWasBusy }: TimedOut): Decision | undefined {
  const startedLate = !run.first || run.awsWasSlow || startedAt > run.onTimeUntil;
  if (limit === 'deadline' && startedLate) {
    return { outcome: 'hand-back', why: 'the deadline cut its run short', nextRun: 'ordinary' };
  }
  if (run.lanes > 1 && eventLoopWasBusy) {
    return { outcome: 'hand-back', why: 'it timed out while the process was busy', nextRun: 'isolated' };
  }
  return undefined;
}

/** `reason` is that of the dead letter, should this be the last attempt. */
function decideFailure(situation: Situation, error: unknown, reason: Reason, mistakes: Set<string>): Decision {
  const { policy, history } = situation;
  const later = errorsIn(error).find((link) => orElse(() => isRetryLater(link), false));
  const isInvalid = orElse(() => error instanceof InvalidBody, false);
  const rule = isInvalid || later ? undefined : firstMatch(policy.rules, error, mistakes);
  const treatment = rule ?? policy.otherwise;
  const { counter, attempts } = treatment;
  const attempt = (history.failures[counter] ?? 0) + 1;

  if (isRetryLater(later)) {
    const failure = { error, attempt, attempts, history: { ...history, postponed: history.postponed + 1 } };
    return wait(situation, 'postpone', failure, Math.ceil(later.seconds));
  }

  const failures = { ...history.failures, [counter]: attempt };
  const failure = { error, attempt, attempts, history: { ...history, attempts: history.attempts + 1, failures } };
  if (isInvalid) return deadLetter(situation, failure, 'invalid-body');
  if (rule?.action === 'dead-letter') return deadLetter(situation, failure, 'rule');
  if (rule?.action === 'discard') return { outcome: 'discard', failure };
  if (!isLastAttempt(attempt, attempts)) {
    return wait(situation, 'retry', failure, waitAfter(treatment, attempt, error, situation.random(), mistakes));
  }
  if (treatment.whenExhausted === 'discard') return { outcome: 'discard', failure };
  return deadLetter(situation, failure, reason);
}

function wait(situation: Situation, outcome: 'retry' | 'postpone', failure: Failure, seconds: number): Decision {
  const limit = limitReached(situation, failure, outcome === 'postpone' || failure.attempts === 'unlimited');
  if (limit) return deadLetter(situation, failure, limit);
  return { outcome, failure, waitSeconds: Math.min(seconds, situation.budget.longestWaitSeconds) };
}

/**
 * The limit of the queue that forbids another wait, if any. An open-ended wait (`RetryLater` or `'unlimited'`) gives
 * way as soon as a limit is low, so that the followers get their attempts, but not before it has had its usual runs.
 */
export function limitReached(
  { policy, budget }: Situation,
  { history }: Failure,
  openEnded: boolean,
): Reason | undefined {
  const givesWay = openEnded && history.attempts + history.postponed >= policy.runs;
  const limits = ['backstop', 'retention'] as const;
  return limits.find((limit) => budget[limit] === 'none' || (givesWay && budget[limit] === 'low'));
}

export function isLastAttempt(attempt: number, attempts: Attempts): boolean {
  return attempts !== 'unlimited' && attempt >= attempts;
}

export function deadLetter({ now }: Situation, failure: Failure, reason: Reason): Decision {
  const { error, history } = failure;
  const detail = reason === 'invalid-body' && error instanceof InvalidBody ? error.detail : undefined;
  const text = detail ? shortened(`${describe(error)}: ${detail}`) : describe(error);
  const verdict = { reason, error: text, attempts: history.attempts, at: new Date(now).toISOString() };
  return { outcome: 'dead-letter', verdict, failure };
}
