import type { Attempts } from './user-code.js';
import type { Verdict } from './verdict.js';

/** What the ledger knows of one troubled message. Stored as JSON, so a field's name and meaning are a contract. */
export interface History {
  /** Grows with each write, so that a write which arrives late cannot undo a later one. */
  readonly version: number;
  /** Attempts spent under all rules together. */
  readonly attempts: number;
  /** Attempts spent under each rule. */
  readonly failures: Readonly<Record<string, number>>;
  /** Runs that ended in `RetryLater`. */
  readonly postponed: number;
  /** Crashes in a row while it ran isolated. Present from its first crash on, also when back at 0. */
  readonly crashes?: number;
  /** Settled messages of its group whose own write failed. They would otherwise run again after it. */
  readonly vouchesFor?: readonly string[];
  /** It started isolated and no end was recorded. Found on a later receive, this means a crash. */
  readonly started?: true;
  /** The receive on which it was handed back at the head of its group, and when (epoch ms). */
  readonly handedBack?: { readonly receive: number; readonly at: number };
  /** It belongs in the dead-letter queue and must not run again. */
  readonly verdict?: Verdict;
  /** It succeeded, was discarded or is confirmed in the dead-letter queue. */
  readonly settled?: true;
}

export const NO_HISTORY: History = { version: 0, attempts: 0, failures: {}, postponed: 0 };

/** The ledger table's partition key (a string: the source message id) and its TTL attribute. */
export const LEDGER_TABLE = { partitionKey: 'id', timeToLive: 'expiresAt' } as const;

/** A run that went wrong: "attempt 2 of 3", as the rule that applied counts them. */
export interface Failure {
  readonly error: unknown;
  readonly attempt: number;
  readonly attempts: Attempts;
  /** The message's history with this run counted. */
  readonly history: History;
}
