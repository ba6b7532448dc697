import { elapsedSeconds, sleep } from 'sqs-unjam/testing';
import { QUOTAS, withLimit } from '../../../bench/rows/quota.js';
import { DAY } from '../../support/outages.js';
import { CRAMPED, shareOfRate, stretchOverRate } from '../../support/rates.js';
import { fail, group, range, story } from '../../support/stories.js';

jest.setTimeout(600_000);

async function backlog({ count, groups, runSeconds, ...settings }) {
  const messages = range(count).map((number) => ({ groupId: `g${number % groups}`, body: `${number}` }));
  const result = await story(messages, { any: () => sleep(runSeconds) }, { attempts: 1 }, settings);
  const times = Object.values(result.startTimes).flat();
  expect([result.finished.length, result.dead]).toEqual([count, []]);
  expect(stretchOverRate(times, settings.maxRunsPerSecond)).toBeUndefined();
  expect(shareOfRate(times, settings.maxRunsPerSecond)).toBeGreaterThan(0.8);
  return result.messages.map(({ receives }) => receives);
}

describe('a backlog of a day at the lowest rate', () => {
  const day = { count: 0.05 * DAY, groups: 432, runSeconds: 0.02, maxRunsPerSecond: 0.05 };

  test('spends one receive a message', async () => {
    expect(new Set(await backlog(day))).toEqual(new Set([1]));
  });

  test('spends about 30 in cramped invocations', async () => {
    const receives = await backlog({ ...day, ...CRAMPED });
    expect(receives.reduce((sum, one) => sum + one) / receives.length).toBeLessThan(35);
    expect(Math.max(...receives)).toBeLessThan(200);
  });
});

test.each([
  { maxRunsPerSecond: 200, maxConcurrency: 100, groups: 4_000, runSeconds: 0.48 },
  { maxRunsPerSecond: 200, maxConcurrency: 100, groups: 100, runSeconds: 0.02 },
  { maxRunsPerSecond: 10, maxConcurrency: 100, groups: 4_000, runSeconds: 10 },
  { maxRunsPerSecond: 10, groups: 1, runSeconds: 0.02 },
])('a backlog of 4,000 keeps to the rate, and uses it: %j', (settings) => backlog({ count: 4_000, ...settings }));

describe('a run that needs most of the time for work, beside a backlog that takes every early slot', () => {
  const beside = (act) => {
    const messages = [...group('a', 1), ...range(20).flatMap((number) => group(`g${number}-`, 20))];
    messages[0].atSeconds = 30;
    return story(messages, { a1: act }, { attempts: 2 }, { ...CRAMPED, maxRunsPerSecond: 0.5, maxConcurrency: 20 });
  };

  test('is not dead-lettered for starting late', async () => {
    const result = await beside((_, { signal }) => sleep(25, signal));
    expect([result.finished.length, result.dead]).toEqual([401, []]);
    expect(stretchOverRate(Object.values(result.startTimes).flat(), 0.5)).toBeUndefined();
  });

  test('is dead-lettered in the end, if it never finishes', async () => {
    const result = await beside((_, { signal }) => sleep(1_000, signal));
    expect(result.of('a1').verdict).toMatchObject({ reason: 'timed-out', attempts: 2 });
  });
});

describe.each([0.05, 0.2, 0.45])('behind a backlog at %p a second', (maxRunsPerSecond) => {
  test.each([10, 3])('a release that fails %i in ten for 40 minutes dead-letters nothing', async (inTen) => {
    const messages = range(300).map((number) => ({ groupId: `g${number % 23}`, body: `${number}` }));
    const any = (_run, _context, { body }) => {
      if (body % 10 < inTen && elapsedSeconds() > 60 && elapsedSeconds() < 2_460) fail();
    };
    const { dead, finished, startTimes } = await story(messages, { any }, { attempts: 2 }, { maxRunsPerSecond });
    expect([finished.length, dead]).toEqual([300, []]);
    expect(Object.values(startTimes).some((times) => times.length > 2)).toBe(true);
  });
});

test.each(QUOTAS)('$title make under 5% more calls than there are messages', async (quota) => {
  const { calls, deadLetters } = await withLimit(quota);
  expect(calls).toBeLessThan(1.05 * quota.messages);
  expect(deadLetters).toBe(0);
});

describe('behind a standing backlog of 20 minutes', () => {
  const BACKLOG_SECONDS = 1_200;

  /** Messages go on arriving at 98% of the rate. */
  async function standing(groupOf, options, settings, runSeconds = 0) {
    const rate = settings.maxRunsPerSecond;
    const sent = range(5 * BACKLOG_SECONDS * rate).map((number) => ({
      groupId: groupOf(number),
      body: `${number}`,
      atSeconds: Math.max(number / rate - BACKLOG_SECONDS, 0) * 1.02,
    }));
    const result = await story(sent, { any: () => sleep(runSeconds) }, options, {
      retentionSeconds: 3_600,
      ...settings,
    });
    expect(result.finished).toHaveLength(sent.length);
    const waits = sent.map(({ body, atSeconds }) => result.startTimes[body][0] - atSeconds);
    return { ...result, longestWait: Math.max(...waits), times: Object.values(result.startTimes).flat() };
  }
  const SHAPES = {
    'a group for each message': (number) => `g${number}`,
    'a busy group among single messages': (number) => (number % 8 ? `g${number}` : 'busy'),
    'a hundred groups': (number) => `g${number % 100}`,
  };

  describe.each(Object.keys(SHAPES))('and %s', (shape) => {
    test.each([
      [0.05, 0.02],
      [0.2, 0.02],
      [0.2, 9],
      [0.45, 0.02],
      [0.45, 2.5],
      [1, 1],
      [2, 0.8],
    ])('none loses its place, at %p a second and runs of %p s', async (maxRunsPerSecond, runSeconds) => {
      const { longestWait, messages, times } = await standing(SHAPES[shape], {}, { maxRunsPerSecond }, runSeconds);
      expect(new Set(messages.map(({ receives }) => receives))).toEqual(new Set([1]));
      // SQS fills a batch from its first group, so some messages go early, and others wait that much longer.
      expect(longestWait).toBeLessThan(2 * BACKLOG_SECONDS);
      expect(stretchOverRate(times, maxRunsPerSecond)).toBeUndefined();
    });
  });

  test.each(['dead-letter', 'hold'])(
    'with whenExhausted: %p, a message that is handed back until it might expire runs without a slot',
    async (whenExhausted) => {
      const settings = { ...CRAMPED, maxRunsPerSecond: 0.05, retentionSeconds: 1_500 };
      const { log } = await standing(SHAPES['a group for each message'], { whenExhausted }, settings);
      expect(log.some(({ message }) => message.includes('runs without a slot'))).toBe(true);
    },
  );
});
