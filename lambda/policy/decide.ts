import type { Deadline } from '../core/deadline.js';
import type { Ending, TimedOut } from '../core/ending.js';
import { InvalidBody, isRetryLater } from '../core/errors.js';
import { type History, NO_HISTORY } from '../core/history.js';
import { errorsIn, orElse } from '../errors/index.js';
import { type Charge, MAX_EXCUSES, toCharge, wait } from './charge.js';
import { clearCrashes } from './crashes.js';
import type { Decision, Situation, Turn } from './decision.js';
import type { Policy } from './policy.js';
import { firstMatch } from './rules.js';

/** A failed run, and what else took time from it. */
export interface Run extends Turn {
  readonly ending: Exclude<Ending, { kind: 'returned' }>;
  readonly startedAt: number;
  readonly deadline: Deadline;
  /** Before it started, time went on a repeated AWS call, a pause after a wake, a hook or a health check. */
  readonly hasLostTime: boolean;
}

/**
 * A success is recorded where the process may die before it answers Lambda: its batch is watched, or other groups'
 * runs will compute past the end of the invocation.
 */
export function decideSuccess({ checkpoint }: Policy, isAtRisk: boolean): Decision {
  return { outcome: 'succeed', record: checkpoint ? 'lasting' : isAtRisk ? 'provisional' : 'none' };
}

/** What a failed run means for its message. Every run that costs no attempt is decided here; the rest are charges. */
export function decideFailure(situation: Situation, run: Run): Decision | Charge {
  const { ending } = run;
  return ending.kind === 'threw'
    ? (postpone(situation, ending.error) ?? charge(situation, run, 'attempts-exhausted'))
    : (excuseTimeout(situation, run, ending) ?? charge(situation, run, 'timed-out'));
}

/**
 * The same for each message in a shared call of a batch function. After a throw they run singly at once, so nothing is
 * decided yet. After a timeout that call may still be at work, so they do on their next receive.
 */
export function decideSharedCall(policy: Policy, { kind }: Ending): Decision | undefined {
  if (kind === 'returned') return decideSuccess(policy, false);
  return kind === 'timed-out' ? { outcome: 'hand-back', cause: 'shared-call-timed-out' } : undefined;
}

/** What any run that has ended changes in a history, whether or not it counts. */
export function historyAfter(policy: Policy, before: History, { kind }: Ending): History {
  if (before === NO_HISTORY && kind === 'returned') return before;
  const { singly: _, ...history } = before;
  return clearCrashes(policy, kind === 'timed-out' ? { ...history, timedOut: true } : history);
}

function postpone(situation: Situation, error: unknown): Decision | undefined {
  const later = errorsIn(error).find((link) => orElse(() => isRetryLater(link), false));
  if (!isRetryLater(later)) return undefined;
  const { history, policy } = situation;
  const { attempts, counter } = policy.otherwise;
  const attempt = (history.failures[counter] ?? 0) + 1;
  const failure = { error, attempt, attempts, history: { ...history, postponed: history.postponed + 1 } };
  return wait(situation, policy.otherwise, 'postpone', failure, Math.ceil(later.seconds));
}

/**
 * A timeout is not the message's own if something else may have taken what it lacked. The first two excuses do not
 * repeat, since a message that has timed out gets the next invocation to itself. The third is counted.
 */
function excuseTimeout({ history }: Situation, run: Run, { limit, startedAt }: TimedOut): Decision | undefined {
  if (run.lanes > 1) return { outcome: 'hand-back', cause: 'not-isolated' };
  if (limit !== 'deadline') return undefined;
  if (!run.first) return { outcome: 'hand-back', cause: 'cut-short' };

  // Loading the SDK and reading the ledger come before every retry, and are no excuse unless they took half of the
  // time. Other lost time is one if it made the start late by more than the slack.
  const { startedAt: from, readUntil, slackMs } = run.deadline;
  const isLate = startedAt > (run.hasLostTime ? from + slackMs : readUntil);
  const excused = (history.excused ?? 0) + 1;
  if (!isLate || excused > MAX_EXCUSES) return undefined;
  return { outcome: 'hand-back', cause: 'cut-short', history: { ...history, excused } };
}

function charge(
  situation: Situation,
  { ending: { error }, startedAt }: Run,
  reason: 'attempts-exhausted' | 'timed-out',
): Charge {
  const { mistakes, policy } = situation;
  const isInvalid = orElse(() => error instanceof InvalidBody, false);
  if (isInvalid) return toCharge(situation, error, policy.otherwise, 'invalid-body', startedAt);
  const treatment = firstMatch(policy.rules, error, mistakes) ?? policy.otherwise;
  return toCharge(situation, error, treatment, treatment.action === 'retry' ? reason : 'rule', startedAt);
}
