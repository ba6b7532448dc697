/** The longest timeout that Lambda accepts for a function. */
export const MAX_TIMEOUT_SECONDS = 1_800;

/** How an invocation's time is shared out. Times are epoch milliseconds, in the order in which they come. */
export interface Deadline {
  readonly startedAt: number;
  /** Groups that need neither the ledger nor an extension stop waiting for those that do. */
  readonly readUntil: number;
  readonly extendUntil: number;
  /** The user's code is aborted, and the reserve begins. */
  readonly workUntil: number;
  /** Ledger writes and dead letters give way to the closing calls. */
  readonly recordUntil: number;
  readonly closeUntil: number;
  /** Lambda kills the process. */
  readonly endsAt: number;
  readonly reserveMs: number;
  /** How long aborted work has to end. */
  readonly graceMs: number;
}

export function toDeadline(now: number, remainingMs: number): Deadline {
  // A tenth of the timeout, from 1 to 3 s, though a very short timeout keeps two thirds of itself for work.
  const reserveMs = Math.min(Math.max(remainingMs / 10, 1_000), 3_000, remainingMs / 3);
  const workMs = remainingMs - reserveMs;
  const workUntil = now + workMs;
  return {
    startedAt: now,
    readUntil: now + workMs * 0.5,
    extendUntil: now + workMs * 0.75,
    workUntil,
    recordUntil: workUntil + reserveMs * 0.75,
    closeUntil: workUntil + reserveMs * 0.95,
    endsAt: now + remainingMs,
    reserveMs,
    graceMs: reserveMs * 0.3,
  };
}
