import type { Failure, History } from '../core/history.js';
import type { Verdict } from '../core/verdict.js';
import type { RetryBudget } from './budget.js';
import type { Policy } from './policy.js';

/** Every outcome that a message's turn can have. The policy chooses one, and `settle` carries it out. */
export type Decision =
  /** The ledger says that it was settled on an earlier receive. */
  | { readonly outcome: 'acknowledge' }
  | { readonly outcome: 'succeed'; readonly record: boolean }
  /** It waits and runs again. */
  | { readonly outcome: WaitOutcome; readonly failure: Failure; readonly waitSeconds: number }
  | { readonly outcome: 'discard'; readonly failure: Failure }
  /** There is no `failure` when the verdict is from an earlier invocation. */
  | { readonly outcome: 'dead-letter'; readonly verdict: Verdict; readonly failure?: Failure }
  /** It returns to the queue at once and at no cost, unstarted or after a run that does not count. */
  | { readonly outcome: 'hand-back'; readonly why: string; readonly nextRun: NextRun };

/** A retry has spent an attempt. A message that `RetryLater` postpones, or that an outage spares, has not. */
export type WaitOutcome = 'retry' | 'postpone' | 'spare';

export type AfterFailure = Decision & { readonly failure: Failure };

/** `isolated` asks for isolation. `still-isolated` keeps it, for a group that came back unexplained and did not run. */
type NextRun = 'ordinary' | 'isolated' | 'still-isolated';

/** What every decision about a message starts from. */
export interface Situation {
  readonly policy: Policy;
  readonly history: History;
  readonly budget: RetryBudget;
  readonly now: number;
  /** Gives a number from 0 to 1, for jitter. */
  readonly random: () => number;
  readonly requestId: string | undefined;
  /** Collects the faults of the user's predicates and wait functions, for the log. */
  readonly mistakes: Set<string>;
}

/** Where in its invocation a message gets its turn. */
export interface Turn {
  /** Nothing else runs meanwhile, and its start and end are recorded. */
  readonly isolated: boolean;
  /** Nothing has run before it in its lane. */
  readonly first: boolean;
  /** How many groups may run at once. */
  readonly lanes: number;
}
