import type { Ending, TimedOut } from '../core/ending.js';
import { InvalidBody, isRetryLater } from '../core/errors.js';
import { errorsIn, orElse } from '../core/thrown.js';
import { type Charge, toCharge, wait } from './charge.js';
import type { Decision, Situation, Turn } from './decision.js';
import { firstMatch } from './rules.js';

/** A run, and what else took time from it. */
export interface Run extends Turn {
  readonly ending: Ending;
  /** Before it started, one of the handler's own AWS calls had to be repeated. */
  readonly awsWasSlow: boolean;
  /** Loading the SDK and reading the ledger come before every retry, so a start by this time is not late. */
  readonly onTimeUntil: number;
}

/** What a run's ending means for its message. Every run that costs no attempt is decided here; the rest are charges. */
export function decide(situation: Situation, run: Run): Decision | Charge {
  const { ending } = run;
  switch (ending.kind) {
    case 'returned':
      return { outcome: 'succeed', record: run.isolated || situation.policy.checkpoint };
    case 'threw':
      return postpone(situation, ending.error) ?? charge(situation, ending.error, 'attempts-exhausted');
    case 'timed-out':
      return excuseTimeout(run, ending) ?? charge(situation, ending.error, 'timed-out');
  }
}

function postpone(situation: Situation, error: unknown): Decision | undefined {
  const later = errorsIn(error).find((link) => orElse(() => isRetryLater(link), false));
  if (!isRetryLater(later)) return undefined;
  const { history, policy } = situation;
  const { attempts, counter } = policy.otherwise;
  const attempt = (history.failures[counter] ?? 0) + 1;
  const failure = { error, attempt, attempts, history: { ...history, postponed: history.postponed + 1 } };
  return wait(situation, 'postpone', failure, Math.ceil(later.seconds));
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

function charge(situation: Situation, error: unknown, reason: 'attempts-exhausted' | 'timed-out'): Charge {
  const { mistakes, policy } = situation;
  const isInvalid = orElse(() => error instanceof InvalidBody, false);
  if (isInvalid) return toCharge(situation, error, policy.otherwise, 'invalid-body');
  const treatment = firstMatch(policy.rules, error, mistakes) ?? policy.otherwise;
  return toCharge(situation, error, treatment, treatment.action === 'retry' ? reason : 'rule');
}
