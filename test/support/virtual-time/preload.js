// Loaded first in each of the function's processes, whose time and timers then follow the clock in index.ts.
const { execFileSync } = require('node:child_process');
const { openSync, readSync, writeSync } = require('node:fs');
const { join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { isMainThread } = require('node:worker_threads');

// These processes end before V8's optimizing compilers have earned what they cost.
setFlagsFromString('--no-opt --liftoff-only');

if (isMainThread) followClock(process.env.VIRTUAL_TIME_FOLDER);

function followClock(folder) {
  const timeFile = openSync(join(folder, 'now'), 'r');
  execFileSync('mkfifo', [join(folder, `${process.pid}`)]);
  const wakeUps = openSync(join(folder, `${process.pid}`), 'r+');
  const timers = new Set();
  let idleMs = 0;

  const time = new Float64Array(1);
  function now() {
    readSync(timeFile, time, 0, time.byteLength, 0);
    return time[0];
  }

  /** Blocks until the clock's next step, which comes at `until` or sooner. */
  function sleep(until) {
    writeSync(1, `asleep ${process.pid} ${until}\n`);
    readSync(wakeUps, Buffer.alloc(1));
  }

  const origin = now();
  Date.now = now;
  performance.now = () => now() - origin;
  const nodeTiming = Object.defineProperty({}, 'idleTime', { get: () => idleMs });
  Object.defineProperty(performance, 'nodeTiming', { value: nodeTiming });

  globalThis.setTimeout = (callback, ms = 0, ...args) => {
    const timer = { at: now() + Math.max(Math.ceil(ms), 1), fire: () => callback(...args) };
    timers.add(timer);
    return Object.assign(timer, { ref: () => timer, unref: () => timer });
  };
  globalThis.clearTimeout = (timer) => void timers.delete(timer);

  const nextAt = () => Math.min(...[...timers].map(({ at }) => at));

  /** As in Node, the timers that are due run one after another, and no socket is read between them. */
  function fireDue() {
    const due = [...timers].filter(({ at }) => at <= now()).sort((a, b) => a.at - b.at);
    for (const timer of due) setImmediate(() => timers.delete(timer) && timer.fire());
  }

  /** Blocks the event loop for a time, as a computation would. */
  globalThis.compute = (seconds) => {
    for (const until = now() + seconds * 1000; now() < until; ) sleep(until);
    fireDue();
  };

  // The event loop runs empty exactly when no file, socket or promise is left to serve: only time can help then.
  process.on('beforeExit', () => {
    if (timers.size === 0) return;
    const before = now();
    while (now() < nextAt()) sleep(nextAt());
    idleMs += now() - before;
    fireDue();
  });
}
