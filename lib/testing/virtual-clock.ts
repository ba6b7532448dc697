import * as timers from 'node:timers';
import type { Clock } from '../../lambda/core/clock.js';
import { Heap } from '../model/heap.js';

// Taken now, because a test runner's fake timers replace them later.
const { setImmediate, setTimeout, clearTimeout } = timers;

/** Any fixed time will do: it makes a seeded simulation repeat exactly. */
export const START = Date.UTC(2030, 0, 1);

/**
 * A clock that jumps from one timer to the next. It stands still while the user's code waits for something real,
 * such as a local database, unless that takes so long that the code is taken to hang.
 */
export class VirtualClock implements Clock {
  private time = START;
  private readonly timers = new Heap<() => void>();
  private readonly holders = new Set<object>();
  private onReleased: (() => void) | undefined;

  constructor(private readonly hangAfterMs: number) {}

  now(): number {
    return this.time;
  }

  get elapsedSeconds(): number {
    return (this.time - START) / 1000;
  }

  after(ms: number, callback: () => void): () => void {
    const ticket = this.timers.add(callback, this.time + Math.max(Math.ceil(ms), 0));
    return () => this.timers.remove(ticket);
  }

  holdFor(holder: object): void {
    this.holders.add(holder);
  }

  release(holder: object): void {
    if (this.holders.delete(holder) && this.holders.size === 0) this.onReleased?.();
  }

  /** Makes `run` reject. */
  fail(error: unknown): void {
    this.after(0, () => {
      throw error;
    });
  }

  /** Fires the timers in order until none is left, or until `stopsBefore` the time of the next. */
  async run(stopsBefore: (nextSeconds: number) => boolean = () => false): Promise<void> {
    for (;;) {
      await new Promise((resolve) => setImmediate(resolve));
      if (this.holders.size > 0) {
        await this.released();
        continue;
      }
      const next = this.timers.first;
      if (!next || stopsBefore((next.key - START) / 1000)) return;
      this.timers.remove(next);
      this.time = next.key;
      next.item();
    }
  }

  private released(): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(patience);
        this.holders.clear();
        this.onReleased = undefined;
        resolve();
      };
      const patience = setTimeout(done, this.hangAfterMs);
      this.onReleased = done;
    });
  }
}
