import { MAX_TIMEOUT_SECONDS, shortestTimeoutSeconds, toDeadline } from '../../lambda/core/deadline.js';
import { range } from '../support/stories.js';

test.each([
  [128, 10],
  [256, 5],
  [512, 3],
  [1_024, 2],
  [10_240, 1],
])('with %i MB the shortest timeout is %i s', (megabytes, seconds) => {
  expect(shortestTimeoutSeconds(megabytes)).toBe(seconds);
});

test('every size that is accepted has 300 ms of CPU to load the SDK, and 230 ms more in its reserve', () => {
  const sizes = [...range(28).map((step) => 64 + step * 64), 10_240]; // From 1,769 MB up, all are alike.
  const all = range(MAX_TIMEOUT_SECONDS);
  const tooTight = sizes.flatMap((megabytes) => {
    const cpuMs = (ms) => Math.round(ms * Math.min(megabytes / 1_769, 1));
    const timeouts = all.slice(shortestTimeoutSeconds(megabytes) - 1);
    return timeouts.flatMap((seconds) => {
      const { loadAt, workUntil, endsAt } = toDeadline(0, seconds * 1000, megabytes);
      return loadAt > 0 && cpuMs(workUntil - loadAt) >= 300 && cpuMs(endsAt - workUntil) >= 230
        ? []
        : [[megabytes, seconds]];
    });
  });
  expect(tooTight).toEqual([]);
});
