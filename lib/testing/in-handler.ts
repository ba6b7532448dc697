import { AsyncLocalStorage } from 'node:async_hooks';
import { isNumber, refuse } from '../../lambda/core/checks.js';
import type { Clock } from '../../lambda/core/clock.js';
import { HOST, type Host, shared } from '../../lambda/core/platform.js';
import type { VirtualClock } from './virtual-clock.js';

/** What the user's code can ask of the simulated process that runs it. */
export interface Home {
  readonly clock: VirtualClock;
  /** Its timers die with it. */
  readonly timers: Clock;
  readonly host: Host;
  die(why: string): void;
}

/** A stretch of the user's code. It holds the clock while it is neither asleep nor done. */
export class Activity {
  private sleeps = 0;
  private ended = false;

  constructor(readonly home: Home) {
    this.changed();
  }

  run<T>(work: () => T): T {
    shared[HOST] = currentHost;
    return current.run(this, work);
  }

  /** Returns the way to wake up. */
  doze(): () => void {
    this.sleeps++;
    this.changed();
    return () => {
      this.sleeps--;
      this.changed();
    };
  }

  end(): void {
    this.ended = true;
    this.changed();
  }

  private changed(): void {
    if (this.ended || this.sleeps > 0) this.home.clock.release(this);
    else this.home.clock.holdFor(this);
  }
}

const current = new AsyncLocalStorage<Activity>();

const currentHost = (): Host | undefined => current.getStore()?.home.host;

function activity(caller: string): Activity {
  const found = current.getStore();
  if (!found) throw new Error(`${caller}() works only in code that simulate() is running.`);
  return found;
}

/** Takes virtual time, as a slow call would. `sleep(Infinity)` hangs. Rejects when `signal` aborts. */
export function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  if (!isNumber(seconds, 0)) refuse("sleep's time", seconds, 'seconds, 0 or more');
  const sleeper = activity('sleep');
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const wake = sleeper.doze();
    const end = (): void => {
      cancel?.();
      signal?.removeEventListener('abort', end);
      wake();
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const cancel = Number.isFinite(seconds) ? sleeper.home.timers.after(seconds * 1000, end) : undefined;
    signal?.addEventListener('abort', end);
  });
}

/** Kills the simulated process, as `process.exit` or running out of memory would. Await it. */
export function crash(): Promise<never> {
  activity('crash').home.die('the process crashed');
  return new Promise(() => {});
}

/** The virtual time since the simulation began. */
export function elapsedSeconds(): number {
  return activity('elapsedSeconds').home.clock.elapsedSeconds;
}
