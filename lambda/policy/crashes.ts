// A crash leaves no code to record it, so it is found on a later receive. With the default of 5 attempts:
//
//   receive 1  The batch runs as usual and the process dies. Nothing is written, and no one is blamed.
//   receive 2  The batch is unexplained, so it is watched. "Started" is written, and the process dies again.
//   receive 3  The message is found started: its first crash on record. It runs again. If that run ends, in whatever
//              way, the one crash is forgiven. Here it dies.
//   receive 4  Two in a row confirm that the crashes are its own, and have spent two attempts. It runs, and dies.
//              So it does on receives 5 and 6, which makes six runs in all.
//   receive 7  Five crashes have spent five attempts. It is dead-lettered without a run, and its followers go on.
//
// With `attempts: 1` or 2, it is dead-lettered on receive 4. The counting itself is in `own-failure.ts`.
// A message that had finished before it on receive 1 runs once more on receive 2, and is on record from then on.

import type { Deadline } from '../core/deadline.js';
import type { Decision, Situation } from './outcomes.js';
import { type OwnFailure, toOwnFailure } from './own-failure.js';

const CRASH = 'the process exited, ran out of memory or hit the Lambda timeout while this message ran';

/** For a message that was found started. Rules do not see a crash, since nothing was thrown. */
export function crashOf(situation: Situation): OwnFailure {
  return toOwnFailure(situation, {
    error: CRASH,
    reason: 'crashed',
    treatment: situation.policy.otherwise,
    runStartedAt: situation.now,
  });
}

/**
 * A watched batch that crashes comes back after the function's timeout, which serves as the retry's wait. Only the floor
 * under `'unlimited'` can ask for more.
 */
export function hasWaitedAlready(decision: Decision, { startedAt, endsAt }: Deadline): boolean {
  return (
    decision.outcome === 'wait' && decision.state === 'retrying' && decision.waitSeconds * 1000 <= endsAt - startedAt
  );
}
