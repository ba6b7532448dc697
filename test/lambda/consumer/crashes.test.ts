import { holdOn, RetryLater } from 'sqs-unjam';
import { crash, elapsedSeconds, sleep } from 'sqs-unjam/testing';
import { fail, group, story, TIGHT, times } from '../../support/stories.js';

const SHARED = [...group('a', 5), ...group('b', 5)];

test('a message that crashes the process is found and dead-lettered alone', async () => {
  const { dead, finished, of, elapsedSeconds, logged } = await story(SHARED, { a3: crash }, { attempts: 3 });

  expect(dead).toEqual(['a3']);
  expect(of('a3')).toMatchObject({ runs: 4, verdict: { reason: 'crashed', attempts: 3 } });
  for (const { body } of SHARED) expect(times(finished, body)).toBeLessThanOrEqual(2);
  expect(elapsedSeconds).toBeLessThan(2 * 180);
  expect(logged('crash').map(({ attempt }) => attempt)).toEqual([1, 2, 3]);
  // Not "1 run and 2 retries", since it ran four times.
  expect(logged('dead-letter')[0].message).toMatch(/\(3 attempts\)$/);
});

test('even with one attempt, it takes two crashes alone to convict', async () => {
  const twice = await story(SHARED, { a3: (run) => run <= 2 && crash() }, { attempts: 1 });
  const thrice = await story(SHARED, { a3: (run) => run <= 3 && crash() }, { attempts: 1 });
  expect([twice.dead, thrice.dead]).toEqual([[], ['a3']]);
  expect(thrice.logged('crash').map(({ attempt }) => attempt)).toEqual([1, 1]);
});

test('a poison followed by a message that crashes once gives one dead letter, however late the redelivery', async () => {
  const acts = { a2: () => fail(), a3: (run) => run === 1 && crash() };
  const { dead, of } = await story(group('a', 4), acts, { attempts: 3 }, { visibilityTimeoutSeconds: 900 });
  expect({ dead, runs: of('a2').runs }).toEqual({ dead: ['a2'], runs: 3 });
});

test('two crashing messages in different groups are both found', async () => {
  const { dead, finished } = await story(SHARED, { a3: crash, b2: crash }, { attempts: 3 });
  expect(dead.toSorted()).toEqual(['a3', 'b2']);
  expect(new Set(finished).size).toBe(8);
});

test("a neighbour's crash costs a failing message no attempt", async () => {
  const { of } = await story(SHARED, { a3: crash, b1: (run) => run < 3 && fail() }, { attempts: 3 });
  expect(of('b1').fate).toBe('succeeded');
});

test.each([
  [false, 2],
  [true, 1],
])('with checkpoint: %s, what finished before a crash finishes %i times', async (checkpoint, count) => {
  const { finished } = await story(group('a', 4), { a3: (run) => run === 1 && crash() }, { checkpoint });
  expect([times(finished, 'a1'), times(finished, 'a2'), times(finished, 'a4')]).toEqual([count, count, 1]);
});

test('a success whose checkpoint failed does not run again after its followers', async () => {
  const aws = (call, seconds) => (call === 'PutItem' && seconds < 2 ? 'throttle' : undefined);
  const acts = { a2: () => sleep(2), a4: (run) => run === 1 && crash() };
  const { finished, logged } = await story(group('a', 4), acts, { checkpoint: true }, { faults: { aws } });

  expect(logged('aws-fault')).toHaveLength(1);
  expect(finished).toEqual(['a1', 'a2', 'a3', 'a4']);
});

test('a long backlog stops running alone once the batch that crashed has gone', async () => {
  const acts = { a1: (run) => run === 1 && crash(), any: () => sleep(4) };
  const { awsCalls, finished } = await story(group('a', 300), acts);
  expect(finished).toHaveLength(300);
  expect(awsCalls.PutItem).toBeLessThan(100);
});

test('a crash near the end of the retention period lets no follower expire', async () => {
  const acts = { a1: () => fail(), a2: () => sleep(Number.POSITIVE_INFINITY), a3: crash };
  const { finished, dead } = await story(group('a', 5), acts, {}, TIGHT);
  expect({ finished, dead }).toEqual({ finished: ['a4', 'a5'], dead: ['a1', 'a2', 'a3'] });
});

// Lambda deletes a message only when the handler returns, so a settled one comes back with each crash beside it.
describe('when a1 has succeeded on its 24th receive of 30', () => {
  const settings = { maxReceiveCount: 30, maxConcurrency: 1 };
  const a1 = (run) => run < 24 && fail(new RetryLater(100));

  /** The messages in `late` are first received with that one, since z1 keeps the poller busy until all are visible. */
  async function play(late, acts, options = {}) {
    const at = (await story(group('a', 1), { a1 }, { jitter: 0 }, settings)).startTimes.a1.at(-1);
    const others = ['z1', ...late].map((body, index) => ({ groupId: body[0], body, atSeconds: at - 5 + index }));
    const all = { a1, z1: () => sleep(10), ...acts };
    return story([...group('a', 1), ...others], all, { jitter: 0, ...options }, settings);
  }

  test.each([
    ['behind it', { a2: crash, a3: crash }, ['a2', 'a3']],
    ['behind it that end', { a2: (run) => run <= 3 && crash(), a3: crash }, ['a3']],
    ['in another group', { b1: crash, b2: crash }, ['b1', 'b2']],
  ])('crashes %s do not give it to the backstop, and have all their attempts', async (_, acts, poisons) => {
    const { of, dead } = await play(Object.keys(acts), acts);
    expect([of('a1').fate, dead]).toEqual(['succeeded', poisons]);
    for (const body of poisons) expect(of(body).verdict).toMatchObject({ reason: 'crashed', attempts: 5 });
  });

  test("its receives do not end a follower's hold after a crash", async () => {
    const acts = { a2: () => fail(new RangeError()), b1: (run) => run === 1 && sleep(1).then(crash) };
    const { of } = await play(['a2', 'b1'], acts, { rules: [holdOn(RangeError)] });
    expect([of('a1').fate, of('a2').fate]).toEqual(['succeeded', 'held']);
  });
});

test("crashes under 'unlimited' back off, so that twelve hours of them do not reach the backstop", async () => {
  const acts = { a1: () => elapsedSeconds() < 12 * 3_600 && crash() };
  const { of } = await story(group('a', 2), acts, { attempts: 'unlimited' });
  expect(of('a1').fate).toBe('succeeded');
  expect(of('a1').receives).toBeLessThan(250);
});
