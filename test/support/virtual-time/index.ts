import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runScenario } from '../../../lib/local/scenario.js';

// Only for a test that is stuck. Starting dozens of processes takes a minute on a machine that is very busy.
jest.setTimeout(600_000);

/**
 * One virtual clock for a local stack and its function's processes (see preload.js). It stands still while any
 * invocation has something real to do, such as loading the SDK or calling it, and otherwise skips to the next timer.
 * So the machine's speed changes nothing. A call that the server never answers would stop it for good.
 */
class SharedClock {
  readonly folder = mkdtempSync(join(tmpdir(), 'unjam-test-'));
  private readonly timeFile = openSync(join(this.folder, 'now'), 'w');
  private time = Date.now();
  private readonly timers = new Set<{ at: number; callback: () => void }>();
  private invocations = 0;
  /** The time of each sleeping process's next timer, by process id. */
  private readonly sleepers = new Map<string, number>();
  private stopped = false;

  constructor() {
    this.skip(0);
  }

  now() {
    return this.time;
  }

  after(ms, callback) {
    const timer = { at: this.time + Math.max(Math.ceil(ms), 0), callback };
    this.timers.add(timer);
    this.stepSoon();
    return () => this.timers.delete(timer);
  }

  /** Moves on at once, whatever is running. */
  skip(ms) {
    this.time += ms;
    writeSync(this.timeFile, Float64Array.of(this.time), 0, 8, 0);
  }

  /** Says whether the event was only a process's word to the clock. */
  observe({ type, line = '' }) {
    const [, pid, until] = /^asleep (\d+) (\S+)$/.exec(line) ?? [];
    if (pid) this.sleepers.set(pid, Number(until));
    if (type === 'delivered') this.invocations++;
    if (type === 'returned' || type === 'failed') this.invocations--;
    this.stepSoon();
    return pid !== undefined;
  }

  stop() {
    this.stopped = true;
    closeSync(this.timeFile);
    rmSync(this.folder, { recursive: true });
  }

  private stepSoon() {
    setImmediate(() => this.stopped || this.step());
  }

  private step() {
    const timer = [...this.timers].sort((a, b) => a.at - b.at)[0];
    // What is due already need not wait: it may start another invocation beside those that run.
    const isDue = timer?.at <= this.time;
    if (!isDue && this.sleepers.size < this.invocations) return;
    const next = Math.min(timer?.at ?? Number.POSITIVE_INFINITY, ...this.sleepers.values());
    if (next === Number.POSITIVE_INFINITY) return;

    this.skip(Math.max(next - this.time, 0));
    if (timer?.at <= this.time && this.timers.delete(timer)) timer.callback();
    // All are woken, since the timer may have killed one. That one never answers, and its invocation fails instead.
    for (const pid of this.sleepers.keys()) writeFileSync(join(this.folder, pid), '.', { flag: 'r+' });
    this.sleepers.clear();
    this.stepSoon();
  }
}

/** `runScenario` with no real waiting. `throttleSeconds` pass between the first receive and its invocation. */
export async function runInVirtualTime({ throttleSeconds = 0, ...scenario }, signal?, run = runScenario) {
  const clock = new SharedClock();
  const preload = { NODE_OPTIONS: `--require "${join(__dirname, 'preload.js')}"`, VIRTUAL_TIME_FOLDER: clock.folder };
  const settings = {
    ...scenario,
    clock,
    environment: { ...scenario.environment, ...preload },
    throttle: (invocation) => invocation === 1 && clock.skip(throttleSeconds * 1000),
    onEvent: (event) => clock.observe(event) || scenario.onEvent?.(event),
  };
  return run(settings, signal).finally(() => clock.stop());
}
