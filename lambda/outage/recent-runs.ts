import { KEPT } from './count.js';
import type { Success } from './record.js';

/** What one process remembers of its runs. A healthy run tells the ledger nothing, so its success waits here. */
export class RecentRuns {
  readonly successes: Success[] = [];
  /** When a run last failed here, until a later one has succeeded. */
  private failedAt = Infinity;

  addFailure(at: number): void {
    this.failedAt = at;
  }

  /** Returns whether it is the first success after a failure. The ledger is told of that one, or a quiet queue would be slow to learn of it. */
  addSuccess(success: Success): boolean {
    if (this.successes.push(success) > KEPT) this.successes.shift();
    if (success.at < this.failedAt) return false;
    this.failedAt = Infinity;
    return true;
  }
}
