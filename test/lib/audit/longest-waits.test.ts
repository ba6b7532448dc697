import { RetryLater } from 'sqs-unjam';
import { describeWaits, longestHoldWaitSeconds, longestWaits } from '../../../lib/audit/longest-waits.js';
import { toStackSettings } from '../../../lib/model/stack-settings.js';
import { fail, group, story } from '../../support/stories.js';

const DAY = 86_400;
const HOLD = { whenExhausted: 'hold' };

/** A full batch whose head always throws `error`, until that head leaves the queue. */
async function waitedOut(limits, options, error = new Error('it failed')) {
  const settings = { ...limits, untilSeconds: limits.retentionSeconds };
  const { of, logged } = await story(group('a', 10), { a1: () => fail(error) }, options, settings);
  expect(of('a1').fate).toBe('dead-lettered');
  const waits = (event) => logged(event).map(({ waitSeconds }) => waitSeconds);
  return { seconds: [...waits('retry'), ...waits('hold')].reduce((a, b) => a + b), holdWaits: waits('hold') };
}

describe.each([
  ['the receives', { maxReceiveCount: 75 }],
  ['the receives of a longer function', { maxReceiveCount: 110, timeoutSeconds: 900 }],
  ['the retention', { maxReceiveCount: 240, retentionSeconds: DAY }],
])('where %s set the limit, the handler agrees with the audit', (_, given) => {
  const { memoryMegabytes, ...limits } = toStackSettings(given);
  const { outageSeconds, holdSeconds } = longestWaits(limits);

  test('on how long an outage can last', async () => {
    const { seconds } = await waitedOut(limits, { outage: { healthCheck: () => false } });
    expect(seconds).toBeGreaterThanOrEqual(outageSeconds * 0.99);
    expect(seconds).toBeLessThan(outageSeconds * 1.3);
  });

  test('on how long a hold can last', async () => {
    const { seconds } = await waitedOut(limits, HOLD);
    expect(seconds / holdSeconds).toBeCloseTo(1, 1);
  });

  test('on the longest time between the receives of a held message, which its alarm must outlast', async () => {
    const { holdWaits } = await waitedOut(limits, HOLD, new RetryLater(0));
    const longest = Math.max(...holdWaits);
    expect(longest).toBeLessThanOrEqual(longestHoldWaitSeconds(limits) + 60);
    expect(longest).toBeGreaterThan(longestHoldWaitSeconds(limits) * 0.9);
  });
});

test.each([
  [1000, 'can wait 9 days through an outage, and 10 days in a hold'],
  [60, 'has no room to wait through an outage, but can wait 10 days in a hold'],
  [3, 'has no room to wait through an outage or a hold'],
])('with a backstop of %i, a full batch %s', (maxReceiveCount, words) => {
  expect(describeWaits(longestWaits(toStackSettings({ maxReceiveCount })))).toBe(`A full batch ${words}.`);
});
