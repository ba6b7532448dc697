import type { Deadline } from '../core/deadline.js';
import type { Ending, TimedOut } from '../core/ending.js';
import { MessageTimeout } from '../core/errors.js';
import type { Job, Platform } from '../core/platform.js';
import type { Load } from '../policy/lanes.js';

/** The user's code. It calls `getSignal` if and when it wants its signal, which tells us that it may heed it. */
export type Work = (getSignal: () => AbortSignal) => unknown;

/** Runs the user's code within its time, and knows whether any of it is still running. */
export class Supervisor {
  running = 0;
  /** The longest that any work has taken in this invocation. */
  longestMs = 0;
  private ended = 0;
  private activeMsAtFirstRun: number | undefined;

  constructor(
    private readonly platform: Platform,
    private readonly deadline: Deadline,
    private readonly limitSeconds = Number.POSITIVE_INFINITY,
  ) {}

  /**
   * Aborts the work after `limitSeconds` or at `until`, whichever comes first, and then gives it a grace period to
   * end. Work that outlasts that too is reported as a runaway. Never rejects.
   */
  run(job: Job, work: Work, until = this.deadline.workUntil): Promise<Ending> {
    const { deadline, platform } = this;
    const { clock } = platform;
    const startedAt = clock.now();
    this.activeMsAtFirstRun ??= this.activeMs();
    const limit = startedAt + this.limitSeconds * 1000 <= until ? 'messageTimeoutSeconds' : 'deadline';
    const allowedMs = Math.max(Math.min(this.limitSeconds * 1000, until - startedAt), 0);

    let controller: AbortController | undefined;
    let timedOut: TimedOut | undefined;
    const getSignal = (): AbortSignal => {
      controller ??= new AbortController();
      if (timedOut) controller.abort(timedOut.error);
      return controller.signal;
    };

    return new Promise((resolve) => {
      let cancelTimer = clock.after(allowedMs, () => {
        const error = timeoutError(allowedMs, limit);
        const runaway: TimedOut = { kind: 'timed-out', limit, error, startedAt, runaway: true };
        const graceMs = Math.max(Math.min(deadline.graceMs, deadline.recordUntil - clock.now()), 0);
        timedOut = runaway;
        cancelTimer = clock.after(graceMs, () => resolve(runaway));
        controller?.abort(error);
        // Ledger writes follow and the reserve is short, so the SDK loads during the grace period.
        platform.connect().catch(() => {});
      });

      this.running++;
      void this.call(job, () => work(getSignal)).then((ending) => {
        this.running--;
        this.ended++;
        this.longestMs = Math.max(this.longestMs, clock.now() - startedAt);
        cancelTimer();
        // Code that saw the abort may have returned with its job half done. Code that never looked has finished.
        resolve(timedOut && controller ? { ...timedOut, runaway: false } : ending);
      });
    });
  }

  load(): Load {
    const { deadline, ended, running } = this;
    const busyMs = this.activeMs() - (this.activeMsAtFirstRun ?? 0);
    const timeLeftMs = deadline.workUntil - this.platform.clock.now();
    return { busyMs, ended: Math.max(ended, 1), running, timeLeftMs, workMs: deadline.workUntil - deadline.startedAt };
  }

  /** A running total of the time in which the event loop was not idle. */
  private activeMs(): number {
    return this.platform.clock.now() - this.platform.idleMs();
  }

  private async call(job: Job, work: () => unknown): Promise<Ending> {
    const { observer } = this.platform;
    try {
      await (observer ? observer.job(job, work) : work());
      return { kind: 'returned' };
    } catch (error) {
      return { kind: 'threw', error };
    }
  }
}

function timeoutError(allowedMs: number, limit: TimedOut['limit']): MessageTimeout {
  const at = limit === 'deadline' ? "the invocation's deadline" : limit;
  return new MessageTimeout(`still running after ${(allowedMs / 1000).toFixed(1)} s, at ${at}`);
}
