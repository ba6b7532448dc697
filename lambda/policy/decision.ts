import type { Failure, History, Waiting } from '../core/history.js';
import type { HandBackCause } from '../core/log-entry.js';
import type { Sign } from '../core/outage.js';
import type { Verdict } from '../core/verdict.js';
import type { RetryBudget } from './budget.js';
import type { Policy } from './policy.js';

/**
 * Every outcome that a message's turn can have. The policy chooses one, and `consumer/settle.ts` carries it out. A group
 * that gets no turn returns to the queue at no cost: see `notRun` in `consumer/consume.ts`.
 */
export type Decision =
  /** The ledger says that it was settled on an earlier receive. */
  | { readonly outcome: 'acknowledge' }
  /** A `provisional` record of a success counts only if the process dies before it has answered Lambda. */
  | { readonly outcome: 'succeed'; readonly record: 'none' | 'provisional' | 'lasting' }
  /** It waits and runs again. */
  | { readonly outcome: WaitOutcome; readonly failure: Failure; readonly waitSeconds: number; readonly sign?: Sign }
  /** It waits for an operator, in place of the dead letter that `verdict` describes. */
  | { readonly outcome: 'hold'; readonly failure: Failure; readonly waitSeconds: number; readonly verdict: Verdict }
  /** It is held, or was received before its time. It does not run. */
  | { readonly outcome: 'keep-waiting'; readonly wait: Waiting; readonly waitSeconds: number }
  | { readonly outcome: 'discard'; readonly failure: Failure }
  /** There is no `failure` when the message did not fail in this invocation. */
  | { readonly outcome: 'dead-letter'; readonly verdict: Verdict; readonly failure?: Failure }
  | FreeReturn;

/** A retry has spent an attempt. A message that `RetryLater` postpones, or that an outage spares, has not. */
export type WaitOutcome = 'retry' | 'postpone' | 'spare';

/** It returns to the queue at once and at no cost: unstarted, or after a run that does not count. */
interface FreeReturn {
  readonly outcome: 'hand-back';
  readonly cause: HandBackCause;
  /** What to remember of a run that does not count. */
  readonly history?: History;
  /** It came back unexplained and has not run. Nothing is recorded, so that its next run is watched all the same. */
  readonly staysUnexplained?: boolean;
}

export type AfterFailure = Decision & { readonly failure: Failure };

/** What every decision about a message starts from. */
export interface Situation {
  readonly policy: Policy;
  readonly history: History;
  readonly budget: RetryBudget;
  /** Since its send. */
  readonly ageSeconds: number;
  readonly now: number;
  /** Gives a number from 0 to 1, for jitter. */
  readonly random: () => number;
  readonly requestId: string | undefined;
  /** Collects the faults of the user's predicates and wait functions, for the log. */
  readonly mistakes: Set<string>;
}

/** Where in its invocation a message gets its turn. */
export interface Turn {
  /** Its start and its end are written to the ledger, so that a crash names it. */
  readonly isWatched: boolean;
  /** Nothing has run before it in its lane. */
  readonly first: boolean;
  /** How many groups may run at once. With 1, its run is isolated. */
  readonly lanes: number;
}

/**
 * What the outage rule makes of a failure. A sign spares the message. With `doubt`, it was the last attempt and it could
 * not be found out whether there is an outage.
 */
export type Ruling = Sign | 'count' | 'doubt';
