import type { MessageTimeout } from './errors.js';

/** How a call into the user's code ended. A crash is not here, since no code is left to see it. */
export type Ending = { readonly kind: 'returned' } | { readonly kind: 'threw'; readonly error: unknown } | TimedOut;

export interface TimedOut {
  readonly kind: 'timed-out';
  /** The limit that it reached: its own, or the invocation's. */
  readonly limit: 'messageTimeoutSeconds' | 'deadline';
  readonly error: MessageTimeout;
  readonly startedAt: number;
}
