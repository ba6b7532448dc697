// The handler on a small function, where its own work takes time. The clock is fake, so no machine is too slow.
import { fifoHandler } from 'sqs-unjam';
import { realClock } from '../../../lambda/core/clock.js';
import { shortestTimeoutSeconds } from '../../../lambda/core/deadline.js';
import { HOST } from '../../../lambda/core/platform.js';
import { eventOf, SETTINGS } from '../../support/lambda.js';

/** Milliseconds of a whole core. Loading takes about half of this on a small server. */
const CPU_MS = { load: 250, call: 10, stack: 140 };
const LATENCY_MS = 10;

beforeEach(() => jest.useFakeTimers());
afterEach(() => {
  jest.useRealTimers();
  delete globalThis[HOST];
});

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A new process runs one message. Returns what it did, in order, until it answered or Lambda killed it. */
async function invoke(megabytes, timeoutSeconds, act) {
  const endsAt = Date.now() + timeoutSeconds * 1000;
  const events = [];
  const note = (event) => Date.now() <= endsAt && events.push(event);
  // Computing moves the clock on and lets no timer fire. Timers that it has passed fire as soon as it ends.
  const compute = (ms) => jest.setSystemTime(Date.now() + ms * Math.max(1_769 / megabytes, 1));
  const after = (ms, callback) => {
    const due = Date.now() + ms;
    const poll = setInterval(() => {
      if (Date.now() < due) return;
      clearInterval(poll);
      callback();
    }, 20);
    return () => clearInterval(poll);
  };
  const call = (name, reply) => async (input) => {
    compute(CPU_MS.call);
    await wait(LATENCY_MS);
    note(input.id === 'id-1' ? 'recorded' : name);
    return reply(input);
  };
  const services = {
    queue: { changeVisibility: call('hidden', () => new Map()) },
    table: { read: call('read', (ids) => new Map(ids.map((id) => [id, undefined]))), write: call('wrote', () => true) },
  };
  const platform = {
    queueName: 'orders.fifo',
    limits: SETTINGS,
    clock: { ...realClock, after },
    async connect() {
      if (!events.includes('loading') && note('loading')) compute(CPU_MS.load);
      return services;
    },
    keepsake: { read() {}, write() {} },
    random: () => 0,
    idleMs: Date.now,
    print: (line) => JSON.parse(line).event && note(JSON.parse(line).stack ? 'logged with a stack' : 'logged'),
    exit: () => note('answered'),
  };
  globalThis[HOST] = () => (consume) => consume(platform);

  const error = {
    get stack() {
      compute(CPU_MS.stack);
      return 'Error\n    at handler.ts:1';
    },
  };
  const context = { getRemainingTimeInMillis: () => endsAt - Date.now(), memoryLimitInMB: String(megabytes) };
  const handler = fifoHandler(() => act(error));
  void handler(eventOf([{ groupId: 'a', body: 'a1' }]), context).then(
    (reply) => reply.batchItemFailures && note('answered'),
  );
  await jest.advanceTimersByTimeAsync(timeoutSeconds * 1000);
  return events;
}

const throwsAfter = (ms) => (error) => wait(ms).then(() => Promise.reject(error));
const SIZES = [128, 256, 512, 1_024, 1_769].map((megabytes) => [megabytes, shortestTimeoutSeconds(megabytes)]);

describe.each([...SIZES, [128, 30]])('with %i MB and %i s', (megabytes, seconds) => {
  test('a hang is recorded, and its wait is set, before Lambda kills the process', async () => {
    const events = await invoke(megabytes, seconds, () => new Promise(() => {}));
    expect(events).toEqual(expect.arrayContaining(['recorded', 'hidden', 'logged', 'answered']));
  });

  test.each([0, 0.2, 0.4, 0.6])('so is a throw after %d of that time', async (share) => {
    const events = await invoke(megabytes, seconds, throwsAfter(share * seconds * 1000));
    expect(events).toEqual(expect.arrayContaining(['recorded', 'hidden', 'answered']));
  });
});

test.each([
  [1, []],
  [25, []],
  [26.5, ['loading']],
])('with the defaults, a success after %d s has done %j', async (seconds, done) => {
  expect(await invoke(512, 30, () => wait(seconds * 1000))).toEqual([...done, 'answered']);
});

test.each([
  [1, ['logged with a stack', 'hidden']],
  [26.5, ['hidden', 'logged with a stack']],
])('with the defaults, a throw after %d s is %j', async (seconds, order) => {
  const events = await invoke(512, 30, throwsAfter(seconds * 1000));
  expect(events.filter((event) => order.includes(event))).toEqual(order);
});

test('a line goes without its stack when no time is left for one', async () => {
  expect((await invoke(128, 30, throwsAfter(26_700))).slice(-2)).toEqual(['logged', 'answered']);
});
