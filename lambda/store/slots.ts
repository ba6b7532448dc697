import { pause } from '../core/clock.js';
import type { Deadline } from '../core/deadline.js';
import type { Delivery } from '../core/delivery.js';
import { lastSlotOf } from '../core/rate-limit.js';
import type { Calls } from './calls.js';

/** A slot that is not used by then is forfeited. Otherwise late runs could bunch up with those that are on time. */
const USE_WITHIN_MS = 1_000;

/** A lane that waits for a slot. */
interface Waiter {
  /** When its message could first have run. */
  readonly dueAt: number;
  readonly answer: (hasSlot: boolean) => void;
}

/**
 * One invocation's share of the rate limit. A slot is a time at which one run may start, and no two slots of a queue are
 * closer than 1 / rate. Each run starts within a second of its slot. So the runs of any T seconds have their slots
 * within T + 1 seconds, where there is room for rate x (T + 1) + 1.
 *
 * Two rules keep a message from being unlucky again and again. An invocation holds one slot at a time, so that invocations
 * take turns: at a rate of 0.5, one gets the slots at 0, 4 and 8 s, and another those at 2, 6 and 10 s. And a slot that
 * has come goes to whichever of the invocation's messages has been due for longest.
 */
export class Slots {
  private readonly waiters: Waiter[] = [];
  private lastTurn = Promise.resolve();
  private hasTaken = false;
  private wasRefused = false;
  private readonly gapMs: number;
  private readonly latest: number;

  constructor(
    private readonly calls: Calls,
    deadline: Deadline,
    runsPerSecond: number,
  ) {
    this.gapMs = 1000 / runsPerSecond;
    this.latest = lastSlotOf(deadline);
  }

  /** How many lanes wait for a slot. */
  get waiting(): number {
    return this.waiters.length;
  }

  /** This invocation gets no further slot. */
  get areOver(): boolean {
    return this.wasRefused || this.calls.platform.clock.now() >= this.latest;
  }

  /** Waits for a slot that is at most `withinMs` away. Returns whether there was one. If so, the run must start at once. */
  take(message: Delivery, dueAt: number, withinMs = Infinity): Promise<boolean> {
    const latest = Math.min(this.latest, this.calls.platform.clock.now() + withinMs);
    this.lastTurn = this.lastTurn.then(async () => {
      const hasSlot = await this.sleepUntilSlot(message, latest);
      const longestDue = this.waiters.sort((a, b) => a.dueAt - b.dueAt).shift();
      longestDue?.answer(hasSlot);
    });
    return new Promise((answer) => this.waiters.push({ dueAt, answer }));
  }

  /**
   * An invocation that got no slot at all sleeps until it is too late for one. If it ended now, Lambda would receive the
   * next batch at once, and so spend the whole backlog's receives in minutes.
   */
  async sleepIfShutOut(): Promise<void> {
    const { clock } = this.calls.platform;
    if (this.wasRefused && !this.hasTaken) await pause(clock, Math.max(this.latest - clock.now(), 0));
  }

  private async sleepUntilSlot(message: Delivery, latest: number): Promise<boolean> {
    const { clock } = this.calls.platform;
    while (!this.areOver) {
      const slot = await this.book(message, latest);
      if (slot === undefined) break;
      // A timer can fire a little early.
      while (clock.now() < slot) await pause(clock, Math.ceil(slot - clock.now()));
      if (clock.now() > slot + USE_WITHIN_MS) continue;
      this.hasTaken = true;
      return true;
    }
    this.wasRefused = true;
    return false;
  }

  /** If `bookNow` fails, the next free slot is in the future. It never moves back, so `bookNext` cannot give a past one. */
  private async book(message: Delivery, latest: number): Promise<number | undefined> {
    const { calls, gapMs } = this;
    let slot: number | undefined;
    await calls.retryUntil(latest + USE_WITHIN_MS, 'slots', 'book-slot', [message], async (row, _, signal) => {
      const now = calls.platform.clock.now();
      const booked = (await row.bookNow(now, gapMs, signal)) ?? (await row.bookNext(latest, gapMs, signal));
      // A reply can arrive after its call was abandoned.
      signal.throwIfAborted();
      slot = booked;
      return undefined;
    });
    return slot;
  }
}
