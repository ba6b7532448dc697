import type { Deadline } from '../core/deadline.js';
import type { Platform } from '../core/platform.js';

/**
 * This share of the time for work, 135 ms by default, is taken to be busy without asking. Even for ten runs that is too
 * little to matter, and a short batch is spared Node's performance module, which is a sixth of a cold start.
 */
const UNMEASURED_SHARE = 1 / 200;

/** The one timer that an invocation's runs share. It starts to measure, then loads the SDK, then ends the work. */
export class Timekeeper {
  private readonly atDeadline = new Set<() => void>();
  private cancel: (() => void) | undefined;
  private idleMsAtStart: number | undefined;

  constructor(
    private readonly platform: Platform,
    private readonly deadline: Deadline,
    private readonly startedAt: number,
  ) {
    const unmeasuredMs = (deadline.workUntil - deadline.startedAt) * UNMEASURED_SHARE;
    this.next(Math.min(startedAt + unmeasuredMs, deadline.loadAt), () => this.startMeasuring());
  }

  /** Calls back at `time`, unless the returned function is called first. */
  at(time: number, now: number, callback: () => void): () => void {
    if (time !== this.deadline.workUntil || now >= time)
      return this.platform.clock.after(Math.max(time - now, 0), callback);
    this.atDeadline.add(callback);
    return () => this.atDeadline.delete(callback);
  }

  /** How long the event loop has been busy. Code that computes from the start keeps the measuring from starting. */
  busyMs(now: number): number {
    const idleMs = this.idleMsAtStart === undefined ? 0 : this.platform.idleMs() - this.idleMsAtStart;
    return now - this.startedAt - idleMs;
  }

  stop(): void {
    this.cancel?.();
  }

  private startMeasuring(): void {
    this.idleMsAtStart = this.platform.idleMs();
    this.next(this.deadline.loadAt, () => this.loadSdk());
  }

  /** Whatever fails from here on is recorded in the reserve, which has no room for loading the SDK. */
  private loadSdk(): void {
    this.next(this.deadline.workUntil, () => {
      for (const callback of [...this.atDeadline]) callback();
    });
    this.platform.connect().catch(() => {});
  }

  private next(time: number, step: () => void): void {
    const { clock } = this.platform;
    this.cancel = clock.after(Math.max(time - clock.now(), 0), step);
  }
}
