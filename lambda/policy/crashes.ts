// A crash leaves no code to record it, so it is found on a later receive. With `attempts: 3`:
//
//   receive 1  The batch runs as usual and the process dies. Nothing is written, and no one is blamed.
//   receive 2  The batch is unexplained, so it is watched. "Started" is written, and the process dies again.
//   receive 3  The message is found started: its first crash on record. It runs again, and dies.
//   receive 4  Two in a row confirm that the crashes are its own. It has an attempt left, runs, and dies.
//   receive 5  Three crashes have spent three attempts. It is dead-lettered without a run, and its followers go on.

import type { History } from '../core/history.js';
import type { QueueLimits } from '../core/settings.js';
import { type Charge, CRASHES_TO_CONFIRM, toCharge } from './charge.js';
import type { AfterFailure, Situation } from './decision.js';
import type { Policy } from './policy.js';

const CRASH = 'the process exited, ran out of memory or hit the Lambda timeout while this message ran';

/** For a message that was found started. Rules do not see a crash, since nothing was thrown. */
export function chargeCrash({ history: { started: _, ...history }, ...rest }: Situation): [Situation, Charge] {
  const situation = { ...rest, history };
  return [situation, toCharge(situation, CRASH, situation.policy.otherwise, 'crashed')];
}

/** The batch took its time to come back after the crash. So a retry runs now, unless it is due a much longer wait. */
export function hasWaitedAlready(decision: AfterFailure, { visibilityTimeoutSeconds }: QueueLimits): boolean {
  return decision.outcome === 'retry' && decision.waitSeconds <= visibilityTimeoutSeconds;
}

/** The history once a run has ended, in whatever way. A lone crash is forgiven; confirmed ones stay spent. */
export function clearCrashes({ otherwise: { counter } }: Policy, { started: _, ...history }: History): History {
  if (history.crashes === undefined) return history;
  const spent = (history.failures[counter] ?? 0) + (history.crashes >= CRASHES_TO_CONFIRM ? history.crashes : 0);
  return { ...history, crashes: 0, failures: { ...history.failures, [counter]: spent } };
}
