import type { Reason } from './verdict.js';

export type Attempts = number | 'unlimited';

export interface Abortable {
  /** Aborts when the time is up. Work that goes on after that ends the process, so that it cannot overtake. */
  readonly signal: AbortSignal;
}

export interface AttemptContext extends Abortable {
  /** 1 on the first run. Waiting behind another message does not raise it, and neither does `RetryLater`. */
  readonly attempt: number;
}

export interface DiscardDetails extends Abortable {
  readonly error: unknown;
}

export interface RetryDetails extends DiscardDetails {
  /** The attempt that failed, as its rule counts them. */
  readonly attempt: number;
  readonly attempts: Attempts;
  readonly waitSeconds: number;
}

export interface DeadLetterDetails extends Abortable {
  /** What was thrown. After a crash, or when it was thrown in an earlier invocation, an `Error` that describes it. */
  readonly error: unknown;
  readonly reason: Reason;
  readonly attempts: number;
}
