// A crash leaves no code to record it, so it is found on a later receive. With `attempts: 3`:
//
//   receive 1  The batch runs as usual and the process dies. Nothing is written, and no one is blamed.
//   receive 2  The batch is unexplained, so it runs isolated. "Started" is written, and the process dies again.
//   receive 3  The message is found started: its first crash on record. It runs again, and dies.
//   receive 4  Two in a row confirm that the crashes are its own. It has an attempt left, runs, and dies.
//   receive 5  Three crashes have spent three attempts. It is dead-lettered without a run, and its followers go on.

import type { Failure, History } from '../core/history.js';
import { deadLetter, isLastAttempt, limitReached } from './decide.js';
import type { Decision, Situation } from './decision.js';
import type { Policy } from './policy.js';

/** One crash proves nothing: a neighbour's stray promise, or an end that could not be recorded, looks the same. */
const CRASHES_TO_CONFIRM = 2;

const CRASH = 'the process exited, ran out of memory or hit the Lambda timeout while this message ran';

/** For a message that was found started. Until a run ends, its crashes stand in `crashes` and not in `failures`. */
export function countCrash({ policy, history: { started: _, ...before } }: Situation): Failure {
  const { counter, attempts } = policy.otherwise;
  const crashes = (before.crashes ?? 0) + 1;
  const spent = (before.failures[counter] ?? 0) + crashes;
  // A first crash on the last attempt still needs confirming, so that attempt can be made twice.
  const attempt = attempts === 'unlimited' ? spent : Math.min(spent, attempts);
  return { error: CRASH, attempt, attempts, history: { ...before, crashes, attempts: before.attempts + 1 } };
}

export function decideCrash(situation: Situation, crash: Failure): Decision | 'run' {
  const { attempt, attempts, history } = crash;
  if (!isConfirmed(history)) return 'run';
  const reason = isLastAttempt(attempt, attempts)
    ? 'crashed'
    : limitReached(situation, crash, attempts === 'unlimited');
  return reason ? deadLetter(situation, crash, reason) : 'run';
}

/** The history once an isolated run has ended, in whatever way. A lone crash is forgiven; confirmed ones stay spent. */
export function clearCrashes({ otherwise: { counter } }: Policy, { started: _, ...history }: History): History {
  if (history.crashes === undefined) return history;
  const spent = (history.failures[counter] ?? 0) + (isConfirmed(history) ? history.crashes : 0);
  return { ...history, crashes: 0, failures: { ...history.failures, [counter]: spent } };
}

function isConfirmed({ crashes = 0 }: History): boolean {
  return crashes >= CRASHES_TO_CONFIRM;
}
