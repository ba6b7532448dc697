import type { Success } from '../core/outage.js';

/** What one process remembers from one invocation to the next. */
export class Memory {
  lastSuccess: Success | undefined;
  /** When a run last failed here, until the ledger has been told of a success since. */
  failedAt: number | undefined;
  private lastStamp = 0;

  /** `now`, nudged so that no two stamps are equal: within a millisecond, it matters whether a success came last. */
  stamp(now: number): number {
    this.lastStamp = Math.max(now, this.lastStamp + 0.001);
    return this.lastStamp;
  }
}
