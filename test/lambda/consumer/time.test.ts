import { elapsedSeconds, sleep } from 'sqs-unjam/testing';
import { bodies, group, range, story } from '../../support/stories.js';

const FOREVER = Number.POSITIVE_INFINITY;

test('work that does not fit the invocation is handed back unstarted and uncharged', async () => {
  const messages = group('a', 10);
  const { started, dead, invocations } = await story(
    messages,
    { any: () => sleep(0.9) },
    { attempts: 1 },
    { timeoutSeconds: 4 },
  );
  expect({ started, dead, invocations }).toEqual({ started: bodies(messages), dead: [], invocations: 4 });
});

test('a run that the deadline cuts short after a slow neighbour is extra', async () => {
  const acts = { a1: () => sleep(5), a2: (_, { signal }) => sleep(25, signal) };
  const { started, finished } = await story(group('a', 3), acts, { attempts: 1 });
  expect({ started, finished }).toEqual({ started: ['a1', 'a2', 'a2', 'a3'], finished: ['a1', 'a2', 'a3'] });
});

test('a message that needs more than a whole invocation is charged for each', async () => {
  const { of, finished } = await story(group('a', 2), { a1: (_, { signal }) => sleep(60, signal) }, { attempts: 3 });
  expect(of('a1')).toMatchObject({ runs: 3, verdict: { reason: 'timed-out', attempts: 3 } });
  expect(finished).toEqual(['a2']);
});

test.each([
  [4, 3],
  [20, 18],
  [900, 897],
])('under a timeout of %i s the signal aborts after %i s', async (timeoutSeconds, seconds) => {
  let abortedAt;
  const wait = (_, { signal }) => sleep(FOREVER, signal).finally(() => (abortedAt ??= elapsedSeconds()));
  await story(group('a', 1), { a1: wait }, { attempts: 1 }, { timeoutSeconds });
  expect(abortedAt).toBeCloseTo(seconds, 1);
});

test('messageTimeoutSeconds is charged wherever in the batch the message starts', async () => {
  const acts = { a1: () => sleep(1), a2: (_, { signal }) => sleep(FOREVER, signal) };
  const { started, of } = await story(group('a', 3), acts, { attempts: 2, messageTimeoutSeconds: 2 });

  expect(started).toEqual(['a1', 'a2', 'a2', 'a3']);
  expect(of('a2').verdict.error).toBe('MessageTimeout: still running after 2.0 s, at messageTimeoutSeconds');
});

test('each group has its own messageTimeoutSeconds, counted from its own start', async () => {
  const abortedAt = {};
  const stall = (_, context, { body }) =>
    sleep(FOREVER, { ...context }.signal).finally(() => (abortedAt[body] ??= Math.round(elapsedSeconds())));
  const acts = { a1: stall, b1: () => sleep(1), b2: stall };
  await story([...group('a', 1), ...group('b', 2)], acts, { attempts: 1, messageTimeoutSeconds: 2 });
  expect(abortedAt).toEqual({ a1: 2, b2: 3 });
});

test('a function that swallows the abort and returns has not succeeded', async () => {
  const swallow = (_, { signal }) => sleep(FOREVER, signal).catch(() => {});
  const { of } = await story(group('a', 1), { a1: swallow }, { attempts: 2, messageTimeoutSeconds: 1 });
  expect(of('a1')).toMatchObject({ runs: 2, fate: 'dead-lettered' });
});

test('a function that never looks at its signal and ends just after the limit has succeeded', async () => {
  const { of } = await story(group('a', 1), { a1: () => sleep(1.1) }, { messageTimeoutSeconds: 1 });
  expect(of('a1')).toMatchObject({ runs: 1, fate: 'succeeded' });
});

test('work that ignores its signal dies with the process, and its neighbours are not repeated', async () => {
  const messages = [...group('a', 3), ...group('b', 2)];
  const { finished, dead, logged } = await story(
    messages,
    { a2: () => sleep(5) },
    { attempts: 2, messageTimeoutSeconds: 1 },
  );

  expect({ finished: finished.toSorted(), dead }).toEqual({ finished: ['a1', 'a3', 'b1', 'b2'], dead: ['a2'] });
  // Its first run was beside another group, and so did not count.
  expect(logged('fence')).toHaveLength(3);
});

test.each(range(20))('throttled batches run once and in order (seed %i)', async (seed) => {
  const messages = group('a', 25);
  const { started, timeline } = await story(messages, { any: () => sleep(2) }, {}, { seed, faults: { throttle: 1 } });

  expect(timeline).toContain('a throttle held a batch');
  expect(started).toEqual(bodies(messages));
});

test('time that a stalling ledger took is not charged to the message', async () => {
  const aws = (call, seconds) => (call === 'BatchGetItem' && seconds < 34 ? 'hang' : undefined);
  const acts = { a1: () => sleep(10), a2: (_, { signal }) => sleep(21, signal) };
  const { of } = await story(group('a', 2), acts, { attempts: 1 }, { faults: { aws } });
  expect(of('a2')).toMatchObject({ fate: 'succeeded', runs: 3 });
});

test('a runaway keeps its place under the concurrency limit', async () => {
  const options = { attempts: 1, concurrency: 1, messageTimeoutSeconds: 1 };
  const { timeline } = await story([...group('a', 1), ...group('b', 1)], { a1: () => sleep(FOREVER) }, options);
  expect(timeline).toMatch(/the handler ended its process.*#2 \(b\) starts/s);
});
