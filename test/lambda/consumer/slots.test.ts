// What the simulator cannot stage: environments that differ in their clocks or their rates.
import { toDeadline } from '../../../lambda/core/deadline.js';
import { Calls } from '../../../lambda/store/calls.js';
import { Slots } from '../../../lambda/store/slots.js';
import { stretchOverRate } from '../../support/rates.js';

beforeEach(() => jest.useFakeTimers({ now: 1_000_000 }));
afterEach(() => jest.useRealTimers());

/** Each environment takes slot after slot for one long invocation. Returns the true times of all runs, in seconds. */
async function runsOf(...environments) {
  const times = [];
  let freeAt = 0;
  const book = (slot, gapMs) => {
    freeAt = slot + gapMs;
    return slot;
  };
  const row = {
    bookNow: async (now, gapMs) => (freeAt <= now ? book(now, gapMs) : undefined),
    bookNext: async (latest, gapMs) => (freeAt <= latest ? book(freeAt, gapMs) : undefined),
  };
  const running = environments.map(async ({ rate, skewMs = 0 }) => {
    const after = (ms, callback) => clearTimeout.bind(null, setTimeout(callback, ms));
    const clock = { now: () => Date.now() + skewMs, after };
    const calls = new Calls({ clock, random: () => 0, connect: async () => ({ slots: row }) });
    const slots = new Slots(calls, toDeadline(clock.now(), 120_000), rate);
    while (await slots.take({ id: 'a' }, 0)) times.push(Date.now() / 1000);
  });
  await jest.runAllTimersAsync();
  await Promise.all(running);
  expect(times.length).toBeGreaterThan(100);
  return times;
}

test('clocks that differ by under a second keep the promise, if no run is late as well', async () => {
  const times = await runsOf(...[0, 0, 400, -500].map((skewMs) => ({ rate: 5, skewMs })));
  expect(stretchOverRate(times, 5)).toBeUndefined();
});

test('a clock that is five seconds fast gains five seconds of slots, once', async () => {
  const times = await runsOf({ rate: 5 }, { rate: 5, skewMs: 5_000 });
  expect(times.length).toBeLessThanOrEqual(5 * (times.at(-1) - times[0] + 5 + 1) + 1);
});

test('while a deploy changes the rate, the old and the new code together keep to the higher', async () => {
  expect(stretchOverRate(await runsOf({ rate: 2 }, { rate: 10 }, { rate: 10 }), 10)).toBeUndefined();
});
