import type { Deadline } from '../core/deadline.js';
import type { Ending, TimedOut } from '../core/ending.js';
import { MessageTimeout } from '../core/errors.js';
import type { Job, Platform } from '../core/platform.js';
import type { Abortable } from '../core/user-code.js';
import type { Load } from '../policy/lanes.js';
import { LazySignal } from './lazy-signal.js';
import { Timekeeper } from './timekeeper.js';

const RETURNED: Ending = { kind: 'returned' };

/** The user's code. It reads `signal` only if and when it wants it. */
export type Work = (abortable: Abortable) => unknown;

/** Runs the user's code within its time, and knows whether any of it is still running. */
export class Supervisor {
  running = 0;
  /** The longest that any work has taken in this invocation. */
  longestMs = 0;
  private ended = 0;
  /** Made by the first run. */
  private timekeeper: Timekeeper | undefined;

  constructor(
    private readonly platform: Platform,
    private readonly deadline: Deadline,
    private readonly limitSeconds = Number.POSITIVE_INFINITY,
  ) {}

  /**
   * Aborts the work after `limitSeconds` or at `until`, whichever comes first, and then gives it a grace period to
   * end. Work that outlasts that too is reported as a runaway. Never rejects.
   */
  run(job: Job, work: Work, until = this.deadline.workUntil, limitSeconds = this.limitSeconds): Promise<Ending> {
    const { deadline, platform } = this;
    const { clock } = platform;
    const startedAt = clock.now();
    this.timekeeper ??= new Timekeeper(platform, deadline, startedAt);
    const { timekeeper } = this;
    const limit = startedAt + limitSeconds * 1000 <= until ? 'messageTimeoutSeconds' : 'deadline';
    const abortAt = Math.min(startedAt + limitSeconds * 1000, until);

    const signal = new LazySignal();
    let timedOut: TimedOut | undefined;

    return new Promise((resolve) => {
      let cancelTimer = timekeeper.at(abortAt, startedAt, () => {
        const error = timeoutError(Math.max(abortAt - startedAt, 0), limit);
        const runaway: TimedOut = { kind: 'timed-out', limit, error, startedAt, runaway: true };
        const graceMs = Math.max(Math.min(deadline.graceMs, deadline.recordUntil - clock.now()), 0);
        timedOut = runaway;
        cancelTimer = clock.after(graceMs, () => resolve(runaway));
        signal.abort(error);
      });

      this.running++;
      void this.call(job, work, signal, (ending) => {
        this.running--;
        this.ended++;
        this.longestMs = Math.max(this.longestMs, clock.now() - startedAt);
        cancelTimer();
        // Code that saw the abort may have returned with its job half done. Code that never looked has finished.
        resolve(timedOut && signal.wasAskedFor ? { ...timedOut, runaway: false } : ending);
      });
    });
  }

  /** For when no more work will start. */
  stop(): void {
    this.timekeeper?.stop();
  }

  load(): Load {
    const { deadline, ended, running } = this;
    const now = this.platform.clock.now();
    const busyMs = this.timekeeper?.busyMs(now) ?? 0;
    const timeLeftMs = deadline.workUntil - now;
    return { busyMs, ended: Math.max(ended, 1), running, timeLeftMs, workMs: deadline.workUntil - deadline.startedAt };
  }

  private async call(job: Job, work: Work, abortable: Abortable, onEnd: (ending: Ending) => void): Promise<void> {
    const { observer } = this.platform;
    let ending = RETURNED;
    try {
      await (observer ? observer.job(job, () => work(abortable)) : work(abortable));
    } catch (error) {
      ending = { kind: 'threw', error };
    }
    onEnd(ending);
  }
}

function timeoutError(allowedMs: number, limit: TimedOut['limit']): MessageTimeout {
  const at = limit === 'deadline' ? "the invocation's deadline" : limit;
  return new MessageTimeout(`still running after ${(allowedMs / 1000).toFixed(1)} s, at ${at}`);
}
