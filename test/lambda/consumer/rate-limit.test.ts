import { fifoBatchHandler } from 'sqs-unjam';
import { crash, elapsedSeconds, simulate, sleep } from 'sqs-unjam/testing';
import { CRAMPED, shareOfRate, stretchOverRate } from '../../support/rates.js';
import { bodies, fail, group, range, story } from '../../support/stories.js';

const singles = (count) => range(count).flatMap((number) => group(`g${number}-`, 1));
const startsOf = ({ startTimes }) =>
  Object.values(startTimes)
    .flat()
    .sort((a, b) => a - b);
const fatesOf = ({ messages }) => new Set(messages.map(({ fate }) => fate));

test('the check of the promise allows a second of slack, and no more', () => {
  expect(stretchOverRate([1, 1, 2, 3], 1)).toBeUndefined();
  expect(stretchOverRate([0, 60, 60, 60.5], 1)).toBe('3 calls in the 0.5 s from 60 s');
});

test('groups and retries take their slots from one sequence', async () => {
  const acts = { a1: (run) => run === 1 && fail() };
  const result = await story([...group('a', 2), ...group('b', 2)], acts, {}, { maxRunsPerSecond: 0.5 });
  expect(result.started).toEqual(['a1', 'b1', 'b2', 'a1', 'a2']);
  const [first, ...later] = startsOf(result);
  expect(later.slice(0, 2).map((at) => Math.round(at - first))).toEqual([2, 4]);
  expect(stretchOverRate(startsOf(result), 0.5)).toBeUndefined();
});

test('a queue that has been idle has saved up no slots', async () => {
  const messages = singles(4).map((message, index) => ({ ...message, atSeconds: index === 0 ? 0 : 600 }));
  const result = await story(messages, {}, {}, { maxRunsPerSecond: 1 });
  expect(startsOf(result).map(Math.round)).toEqual([0, 600, 601, 602]);
});

test('a call of a batch function takes one slot', async () => {
  const calls = [];
  const handler = fifoBatchHandler((messages) => void calls.push([Math.round(elapsedSeconds()), messages.length]));
  await simulate(handler, singles(30), { maxRunsPerSecond: 0.05, batchSize: 10 });
  expect(calls).toEqual([0, 20, 40].map((seconds) => [seconds, 10]));
});

describe.each([
  ['one group', group('a', 3)],
  ['three groups', singles(3)],
])('three messages of %s at the lowest rate', (_, messages) => {
  test('are received once each', async () => {
    const result = await story(messages, {}, { attempts: 1 }, { maxRunsPerSecond: 0.05 });
    expect(startsOf(result).map(Math.round)).toEqual([0, 20, 40]);
    expect(result.messages).toMatchObject(messages.map(() => ({ fate: 'succeeded', receives: 1 })));
  });

  test('spend a few receives in a cramped invocation, and no attempt', async () => {
    const result = await story(messages, {}, { attempts: 1 }, { ...CRAMPED, maxRunsPerSecond: 0.05 });
    expect(result.finished.toSorted()).toEqual(bodies(messages));
    expect(startsOf(result).map(Math.round)).toEqual([0, 20, 40]);
    expect(Math.max(...result.messages.map(({ receives }) => receives))).toBeLessThanOrEqual(5);
    expect(new Set(result.log.map(({ cause }) => cause))).toEqual(new Set(['no-slot']));
  });
});

test('a slot goes to the message that was sent first, wherever it stands in its batch', async () => {
  const [a, b] = [group('a', 3), group('b', 3)];
  const messages = [a[0], a[1], b[0], a[2], b[1], b[2]].map((message, index) => ({ ...message, atSeconds: index }));
  const operator = [
    { atSeconds: 0, action: 'pause' },
    { atSeconds: 10, action: 'resume' },
  ];
  const result = await story(messages, {}, {}, { maxRunsPerSecond: 0.5, maxConcurrency: 1, operator });
  expect(result.started).toEqual(bodies(messages));
});

test('groups that wait for a slot do not come back in step, which would leave slots unused', async () => {
  const messages = range(20).flatMap((number) => group(`g${number}-`, 10));
  const result = await story(messages, {}, {}, { ...CRAMPED, maxRunsPerSecond: 0.05, maxConcurrency: 20 });
  expect(shareOfRate(startsOf(result), 0.05)).toBeGreaterThan(0.9);
});

test('a booking whose reply is lost wastes its slot', async () => {
  let bookings = 0;
  const aws = (call) => (call === 'UpdateItem' && ++bookings === 1 ? 'lose-reply' : undefined);
  const result = await story(group('a', 1), {}, {}, { maxRunsPerSecond: 0.1, faults: { aws } });
  expect(startsOf(result).map(Math.round)).toEqual([10]);
});

test('while no slot can be booked nothing runs, and the receives last', async () => {
  const aws = (call, seconds) => (call === 'UpdateItem' && seconds < 3_600 ? 'fail' : undefined);
  const result = await story(group('a', 2), {}, { attempts: 1 }, { maxRunsPerSecond: 10, faults: { aws } });
  expect(result.finished).toEqual(['a1', 'a2']);
  expect(startsOf(result)[0]).toBeGreaterThan(3_600);
  expect(result.of('a2').receives).toBeLessThan(100);
  expect(result.logged('aws-fault')[0]).toMatchObject({ task: 'book-slot' });
});

test('on its last receive a message runs without a slot, and is not left to the backstop', async () => {
  const result = await story(singles(10), {}, {}, { ...CRAMPED, maxRunsPerSecond: 0.05, maxReceiveCount: 3 });
  expect(fatesOf(result)).toEqual(new Set(['succeeded']));
  expect(result.timeline).toContain('runs without a slot');
});

test('a crash is traced although most receives get no slot, and no wait passes for one', async () => {
  const messages = [...group('a', 3), ...singles(12)];
  const result = await story(messages, { a2: crash }, { attempts: 2 }, { ...CRAMPED, maxRunsPerSecond: 0.05 });
  expect(result.dead).toEqual(['a2']);
  expect(result.of('a2')).toMatchObject({ runs: 3, verdict: { reason: 'crashed' } });
  expect(new Set(result.logged('crash').map(({ messageId }) => messageId))).toEqual(new Set([result.of('a2').id]));
});

test('a run of almost half the time for work is never cut short by the wait for its slot', async () => {
  const acts = { any: (_, { signal }) => sleep(13, signal) };
  const result = await story(singles(40), acts, { attempts: 1 }, { ...CRAMPED, maxRunsPerSecond: 0.5 });
  expect(result.started).toHaveLength(40);
  expect(fatesOf(result)).toEqual(new Set(['succeeded']));
});

test('a slow health check before a run does not use up its slot', async () => {
  const healthCheck = () => sleep(3).then(() => elapsedSeconds() > 600);
  const acts = { a1: () => elapsedSeconds() < 600 && fail() };
  const result = await story(group('a', 1), acts, { attempts: 2, outage: { healthCheck } }, { maxRunsPerSecond: 0.05 });
  expect(result.of('a1')).toMatchObject({ fate: 'succeeded' });
  expect(result.of('a1').endedAtSeconds).toBeLessThan(900);
});

test.each([0.05, 0.1, 0.2])(
  'at %p a second, an outage is known before a message has spent three attempts',
  async (rate) => {
    const messages = range(30).map((number) => ({ groupId: `g${number % 10}`, body: `${number}` }));
    const acts = { any: () => elapsedSeconds() < 900 && fail() };
    for (const settings of [{}, CRAMPED])
      expect((await story(messages, acts, { attempts: 3 }, { ...settings, maxRunsPerSecond: rate })).dead).toEqual([]);
  },
);

test.each([0, 201, '1'])('simulate refuses a limit of %p', async (maxRunsPerSecond) => {
  await expect(story([], {}, {}, { maxRunsPerSecond })).rejects.toThrow('a number from 0.05 to 200');
});
