// Whether a message runs when its turn comes. `batch-plan.ts` has chosen how: at once, isolated or watched.

import type { HandBackCause } from '../core/log-entry.js';
import type { Tracking } from '../core/tracking.js';
import type { Decision, Tracked, Turn } from './outcomes.js';

/** The next message is expected to take this many times as long as the longest so far. */
const CAUTION = 1.25;
/**
 * A `RetryLater` from a call with several messages is taken to be about them all. But it may be about one, such as a
 * tenant that is over its quota, and the others must not wait with it for ever. So after this many, each runs singly.
 */
const SHARED_POSTPONEMENTS = 3;

/** The state of the invocation when a message's turn comes. */
export interface StartFacts extends Omit<Turn, 'hasPaused'> {
  readonly timeLeftMs: number;
  readonly longestRunMs: number;
  /** Runs that are under way in other lanes or wait for their slots, and runaways. */
  readonly running: number;
  /** The queue has a rate limit, which leaves this message to a later invocation. */
  readonly mustWaitForSlot: boolean;
  readonly isLastReceive: boolean;
  /** As in the `BatchPlan`. */
  readonly mustReturn: boolean;
  readonly ledgerHasFailed: boolean;
  /** It may be what crashed an earlier invocation. */
  readonly isUnexplained: boolean;
}

/** For a message whose fate was decided on an earlier receive. */
export function decideFromState({ state }: Tracking): Decision | undefined {
  if (state.name === 'settled') return { outcome: 'acknowledge', verdict: state.verdict };
  return state.name === 'condemned' ? { outcome: 'dead-letter', verdict: state.verdict } : undefined;
}

/** Returns undefined if the message runs now. */
export function decideNotToStart(facts: StartFacts): Decision | undefined {
  const cause = causeNotToStart(facts);
  return cause && { outcome: 'hand-back', cause, staysUnexplained: facts.isUnexplained };
}

function causeNotToStart(facts: StartFacts): HandBackCause | undefined {
  if (facts.mustWaitForSlot) return 'no-slot';
  if (facts.timeLeftMs <= 0) return 'time-up';
  // Handed back now, it would pass `maxReceiveCount` and be dead-lettered by SQS. No precaution is worth that.
  if (facts.isLastReceive) return undefined;
  if (facts.mustReturn) return 'acknowledge-first';
  if (facts.running >= facts.lanes) return 'runaway';
  // The message before it may still be on record as started, and would be blamed if this one crashed.
  if (facts.isWatched && facts.ledgerHasFailed) return 'ledger-failing';
  return !facts.first && facts.timeLeftMs <= facts.longestRunMs * CAUTION ? 'time-short' : undefined;
}

/** Only a message with nothing against it shares a call of a batch function. Any other runs singly. */
export function canShareCall({ decision, tracking: { counts, precautions, state } }: Tracked): boolean {
  const isClear =
    state.name === 'ready' ||
    (state.name === 'waiting' && state.wait.state === 'postponed' && counts.free.postponed < SHARED_POSTPONEMENTS);
  return !decision && isClear && counts.failedRuns === 0 && !Object.values(precautions).includes(true);
}
