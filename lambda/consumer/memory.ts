import type { Success } from '../core/outage.js';
import type { Platform } from '../core/platform.js';
import { count, parseJsonAs } from '../core/shape.js';
import { type LaneLimit, lanesAllowed } from '../policy/lanes.js';

/** What one process remembers from one invocation to the next. */
export class Memory {
  lastSuccess: Success | undefined;
  /** When a run last failed here, until the ledger has been told of a success since. */
  failedAt: number | undefined;
  /** Concurrency that hurts often ends the process, so this is also kept where the next process finds it. */
  laneLimit: LaneLimit | undefined;
  private lastStamp = 0;

  constructor(private readonly platform: Platform) {
    this.laneLimit = parseJsonAs<LaneLimit>(platform.keepsake.read(), {
      lanes: (lanes) => Number(lanes) >= 1,
      at: count,
    });
  }

  /** The time, nudged so that no two stamps are equal: within a millisecond, it matters whether a success came last. */
  stamp(): number {
    this.lastStamp = Math.max(this.platform.clock.now(), this.lastStamp + 0.001);
    return this.lastStamp;
  }

  get lanes(): number {
    return lanesAllowed(this.laneLimit, this.platform.clock.now());
  }

  /** Returns whether that is fewer than before. */
  limitLanes(lanes: number): boolean {
    if (lanes >= this.lanes) return false;
    this.laneLimit = { lanes, at: this.platform.clock.now() };
    this.platform.keepsake.write(JSON.stringify(this.laneLimit));
    return true;
  }
}
