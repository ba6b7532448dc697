import type { Deadline } from '../core/deadline.js';
import type { Job, Platform } from '../core/platform.js';
import type { Abortable } from '../types.js';
import { type Ending, Run } from './run.js';

const RETURNED: Ending = { kind: 'returned' };
const NEVER = Number.POSITIVE_INFINITY;

/** Runs the user's code within its time, and knows whether any of it is still running. One alarm serves all runs. */
export class Supervisor {
  running = 0;
  /** The longest that any work has taken in this invocation. */
  longestMs = 0;
  private readonly runs: Run[] = [];
  private alarmAt = NEVER;
  private cancelAlarm: (() => void) | undefined;

  constructor(
    private readonly platform: Platform,
    private readonly deadline: Deadline,
    private readonly limitSeconds = NEVER,
  ) {}

  /** Never rejects, and resolves no later than the grace period after the limit. */
  run(job: Job, work: (run: Abortable) => unknown, until = this.deadline.workUntil): Promise<Ending> {
    const { observer } = this.platform;
    return new Promise((resolve) => {
      const run = new Run(this.platform, this.limitSeconds * 1000, until, resolve);
      this.runs.push(run);
      this.running++;
      this.wakeBy(run.abortAt);
      try {
        Promise.resolve(observer ? observer.job(job, () => work(run)) : work(run)).then(
          () => this.end(run, RETURNED),
          (error: unknown) => this.end(run, { kind: 'threw', error }),
        );
      } catch (error) {
        this.end(run, { kind: 'threw', error });
      }
    });
  }

  /** For when every run has been reported. */
  stop(): void {
    this.cancelAlarm?.();
  }

  private end(run: Run, ending: Ending): void {
    this.running--;
    this.longestMs = Math.max(this.longestMs, this.platform.clock.now() - run.startedAt);
    run.end(ending);
  }

  private wakeBy(time: number): void {
    if (time >= this.alarmAt) return;
    const { clock } = this.platform;
    this.cancelAlarm?.();
    this.alarmAt = time;
    this.cancelAlarm = clock.after(Math.max(time - clock.now(), 0), () => this.abortDue(time));
  }

  private abortDue(time: number): void {
    const { deadline, platform } = this;
    const graceMs = Math.max(Math.min(deadline.graceMs, deadline.recordUntil - platform.clock.now()), 0);
    this.alarmAt = NEVER;
    for (const run of this.runs.filter(({ canBeAborted }) => canBeAborted)) {
      if (run.abortAt > time) {
        this.wakeBy(run.abortAt);
        continue;
      }
      run.abort(graceMs);
      // Bookkeeping follows and the reserve is short, so the SDK loads during the grace period.
      platform.connect().catch(() => {});
    }
  }
}
