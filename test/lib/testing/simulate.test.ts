import { setTimeout as reallyWait } from 'node:timers/promises';
import { discardOn, fifoHandler } from 'sqs-unjam';
import { simulate, sleep } from 'sqs-unjam/testing';
import { fail, group, story } from '../../support/stories.js';

const fates = ({ messages }) => messages.map(({ fate }) => fate);
const succeed = fifoHandler(() => {});

afterEach(() => jest.useRealTimers());

test('the timeline tells each delivery, attempt and wait', async () => {
  const { timeline } = await story(group('a', 2), { a1: (run) => run === 1 && fail(new Error('two\nlines')) });
  expect(timeline.split('\n').map((line) => line.trim())).toEqual([
    '0.01 s  delivery of #1 #2',
    '0.01 s    #1 (a) starts attempt 1',
    '0.01 s    #1 attempt 1 of 5 failed; retrying in 4 s [Error: two\\nlines]',
    '4.03 s  delivery of #1 #2',
    '4.04 s    #1 (a) starts attempt 2',
    '4.04 s    #1 returned',
    '4.05 s    #2 (a) starts attempt 1',
    '4.05 s    #2 returned',
  ]);
});

test('a seed repeats a run exactly, and another seed gives another', async () => {
  const faults = { crash: 0.2, throttle: 0.2, duplicate: 0.2, shortBatch: 0.5, aws: 0.2 };
  const run = async (seed) => (await story(group('a', 30), { a7: () => fail() }, {}, { seed, faults })).timeline;
  expect(await run(1)).toBe(await run(1));
  expect(await run(2)).not.toBe(await run(1));
});

test.each([
  [{ crash: 1 }, 'an injected crash'],
  [{ throttle: 1 }, 'a throttle held a batch'],
  [{ cannotStart: (seconds) => seconds < 100 }, 'the function could not start'],
  [{ duplicate: 0.8 }, 'the response was lost'],
  [{ aws: 0.8 }, 'meets an injected fault'],
  [{ shortBatch: 1 }, /delivery of #1( #\d){0,8}\n/],
])('the fault %j shows in the timeline', async (faults, text) => {
  const run = async (settings) =>
    (await story(group('a', 10), { a2: (n) => n === 1 && fail() }, {}, settings)).timeline;
  expect(await run({ faults })).toMatch(text);
  expect(await run({})).not.toMatch(text);
});

test('messages are sent when and as the producer would send them', async () => {
  const seen = [];
  const handler = fifoHandler(({ body, attributes }) => seen.push([body, attributes]));
  const simulation = await simulate(handler, [
    { groupId: 'a', body: 'late', atSeconds: 600 },
    { groupId: 'a', body: { n: 1 }, attributes: { tries: 2 }, deduplicationId: 'same' },
    { groupId: 'a', body: 'repeat', deduplicationId: 'same' },
  ]);

  expect(seen).toEqual([
    ['{"n":1}', { tries: '2' }],
    ['late', {}],
  ]);
  expect(fates(simulation)).toEqual(['succeeded', 'succeeded', 'deduplicated']);
  expect(simulation.elapsedSeconds).toBeCloseTo(600, 1);
});

test('the clock stands still while the function waits for something real', async () => {
  const { of, elapsedSeconds } = await story(group('a', 1), { a1: () => reallyWait(30) }, {}, { hangAfterMs: 60_000 });
  expect([of('a1').fate, Math.round(elapsedSeconds)]).toEqual(['succeeded', 0]);
});

test('a promise that never settles is a hang', async () => {
  const { of } = await story(group('a', 1), { a1: () => new Promise(() => {}) }, { attempts: 1 }, { hangAfterMs: 5 });
  expect(of('a1').verdict.reason).toBe('timed-out');
});

test("it runs under the test runner's fake timers", async () => {
  jest.useFakeTimers();
  expect((await story(group('a', 2), { a1: () => fail() })).dead).toEqual(['a1']);
});

test('two simulations of one handler can run at once', async () => {
  const handler = fifoHandler(async ({ body }) => sleep(1).then(() => body === 'a1' && fail()));
  const both = await Promise.all([simulate(handler, group('a', 2)), simulate(handler, group('b', 2))]);
  expect(both.map(fates)).toEqual([
    ['dead-lettered', 'succeeded'],
    ['succeeded', 'succeeded'],
  ]);
});

test('a handler inside a wrapper is simulated, and a wrapper that drops the response is caught out', async () => {
  const inner = fifoHandler(({ body }) => body === 'a1' && fail());
  const faithful = async (event, context) =>
    inner(event, { getRemainingTimeInMillis: () => context.getRemainingTimeInMillis() });
  const careless = async (event, context) => void (await inner(event, context));

  expect(fates(await simulate(faithful, group('a', 2)))).toEqual(['dead-lettered', 'succeeded']);
  expect(fates(await simulate(careless, group('a', 2)))).toEqual(['lost', 'lost']);
});

test('a discard that is logged only after the fence has deleted it is not taken for a loss', async () => {
  const acts = { a1: () => sleep(2.4).then(() => fail(new RangeError())), a2: () => sleep(Number.POSITIVE_INFINITY) };
  const settings = { timeoutSeconds: 4, maxReceiveCount: 1 };
  expect((await story(group('a', 2), acts, { rules: [discardOn(RangeError)] }, settings)).of('a1').fate).toBe(
    'discarded',
  );
});

test('any other handler can be simulated, and shows what the backstop and retention do to it', async () => {
  const throws = async () => fail();
  expect(fates(await simulate(throws, group('a', 2), { maxReceiveCount: 3 }))).toEqual(['backstop', 'backstop']);
  expect(fates(await simulate(throws, group('a', 2), { retentionSeconds: 600 }))).toEqual(['expired', 'expired']);
});

test.each([
  [[undefined, []], 'The first argument of simulate is undefined'],
  [[succeed, 3], 'The second argument of simulate is 3'],
  [[succeed, [{ body: 'x' }]], 'Message 1 cannot be sent: groupId is undefined'],
  [[succeed, [{ groupId: 'a', body: 'x', atSeconds: -1 }]], 'atSeconds of message 1 is -1'],
  [[succeed, [], { batchSize: 11 }], 'batchSize is 11'],
  [[succeed, [], { visibilityTimeoutSeconds: 10 }], 'visibilityTimeout (10 s) is shorter than timeout (30 s)'],
  [[succeed, [], { visibilityTimeout: 10 }], 'simulate has no option "visibilityTimeout"'],
  [[succeed, [], { faults: { aws: 30 } }], 'must be a probability from 0 to 1'],
])('bad input %# is refused', async (input, message) => {
  await expect(simulate(...input)).rejects.toThrow(message);
});

test('sleep is refused outside a simulation', () => {
  expect(() => sleep(1)).toThrow('works only in code that simulate() is running');
});
