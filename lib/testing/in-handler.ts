import { AsyncLocalStorage } from 'node:async_hooks';
import { isNumber, refuse } from '../../lambda/core/checks.js';
import type { Clock } from '../../lambda/core/clock.js';
import { HOST, type Host, shared } from '../../lambda/core/platform.js';
import type { VirtualClock } from './virtual-clock.js';

/** What the user's code can ask of the simulated process that runs it. */
export interface ProcessHandle {
  readonly clock: VirtualClock;
  /** Its timers die with it. */
  readonly timers: Clock;
  readonly host: Host;
  die(why: string): void;
}

/** A stretch of the user's code. Virtual time stands still while it is neither suspended nor ended. */
export class Activity {
  private suspensions = 0;
  private ended = false;

  constructor(readonly process: ProcessHandle) {
    this.changed();
  }

  run<T>(work: () => T): T {
    return current.run(this, work);
  }

  /** Lets the clock move on. Returns the way to hold it again. */
  suspend(): () => void {
    this.suspensions++;
    this.changed();
    return () => {
      this.suspensions--;
      this.changed();
    };
  }

  end(): void {
    this.ended = true;
    this.changed();
  }

  private changed(): void {
    if (this.ended || this.suspensions > 0) this.process.clock.release(this);
    else this.process.clock.holdFor(this);
  }
}

const current = new AsyncLocalStorage<Activity>();

/** The clocks of the simulations under way. */
const running = new Set<VirtualClock>();

/**
 * Counts a simulation as under way until `run` ends. After the last one, Node stops tracking `current`. It would
 * otherwise go on doing so for every promise of the process, and a test runner loads this module anew for each file.
 */
export function whileSimulating(clock: VirtualClock, run: () => Promise<void>): Promise<void> {
  shared[HOST] = currentHost;
  running.add(clock);
  return run().finally(() => {
    running.delete(clock);
    if (running.size === 0) current.disable();
  });
}

const currentHost = (): Host | undefined => current.getStore()?.process.host;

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
    const resume = sleeper.suspend();
    const end = (): void => {
      cancel?.();
      signal?.removeEventListener('abort', end);
      resume();
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const cancel = Number.isFinite(seconds) ? sleeper.process.timers.after(seconds * 1000, end) : undefined;
    signal?.addEventListener('abort', end);
  });
}

/** Kills the simulated process, as `process.exit` or running out of memory would. Await it. */
export function crash(): Promise<never> {
  activity('crash').process.die('the process crashed');
  return new Promise(() => {});
}

/**
 * The virtual time since the simulation began. Code that the handler did not call, such as a fake HTTP server, can ask
 * too while only one simulation runs.
 */
export function elapsedSeconds(): number {
  const own = current.getStore()?.process.clock;
  if (own && running.has(own)) return own.elapsedSeconds;
  const [only, another] = running;
  if (only && !another) return only.elapsedSeconds;
  throw new Error(
    only
      ? `elapsedSeconds() cannot tell which of ${running.size} simulations is meant. Run one at a time.`
      : 'elapsedSeconds() works only while simulate() is running.',
  );
}

/** Module state as it is on Lambda: the function returned gives each simulated process its own `create()`. */
export function perProcess<T>(create: () => T): () => T {
  if (typeof create !== 'function') refuse("perProcess's argument", create, 'a function that makes the state');
  const states = new WeakMap<ProcessHandle, T>();
  return () => {
    const { process } = activity('perProcess');
    if (!states.has(process)) states.set(process, create());
    return states.get(process) as T;
  };
}
