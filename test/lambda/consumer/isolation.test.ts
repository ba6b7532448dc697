import { fifoHandler } from 'sqs-unjam';
import { crash, elapsedSeconds, perProcess, simulate, sleep } from 'sqs-unjam/testing';
import { FifoQueue } from '../../../lib/model/fifo-queue.js';
import { SqsError } from '../../../lib/model/sqs-error.js';
import { traffic } from '../../support/outages.js';
import { bodies, fail, group, range, story, times } from '../../support/stories.js';

const FOREVER = Number.POSITIVE_INFINITY;
const hang = () => sleep(FOREVER);

afterEach(() => jest.restoreAllMocks());

/** The first `tries` tries of each invocation's first ledger read meet `fault`. */
function slowReads(fault, tries) {
  let left = tries;
  return (call) => {
    if (call === 'ChangeMessageVisibilityBatch') left = tries;
    return call === 'BatchGetItem' && left-- > 0 ? fault : undefined;
  };
}

describe('every free run is bounded', () => {
  test('a ledger read that needs one quick retry excuses no hang', async () => {
    let reads = 0;
    const aws = (call) => (call === 'BatchGetItem' && reads++ % 2 === 0 ? 'throttle' : undefined);
    const { dead, finished, of } = await story(group('a', 10), { a1: hang }, {}, { faults: { aws } });
    expect({ dead, runs: of('a1').runs, finished: finished.length }).toEqual({ dead: ['a1'], runs: 5, finished: 9 });
  });

  test('a ledger that always takes seconds excuses five runs', async () => {
    const settings = { faults: { aws: slowReads('hang', 2) } };
    const { dead, finished, of } = await story(group('a', 10), { a1: hang }, { outage: false }, settings);
    expect({ dead, runs: of('a1').runs, finished: finished.length }).toEqual({ dead: ['a1'], runs: 10, finished: 9 });
  });

  test.each([
    ['beside other groups', {}],
    ['behind other groups', { concurrency: 1 }],
  ])('a hang %s is excused once, though healthy traffic never stops', async (_, options) => {
    const messages = [...traffic(3, 3), ...group('a', 1), ...traffic(600, 60, 0.5)];
    const settings = { maxConcurrency: 1 };
    const { dead, of } = await story(
      messages,
      { a1: hang, any: () => sleep(0.01) },
      { attempts: 3, ...options },
      settings,
    );
    expect({ dead, runs: of('a1').runs }).toEqual({ dead: ['a1'], runs: 4 });
  });

  test('a failure that can never be recorded ends on the last receive, and its followers run', async () => {
    const settings = { maxReceiveCount: 70, faults: { aws: (call) => (call === 'PutItem' ? 'fail' : undefined) } };
    const { finished, of } = await story(group('a', 3), { a1: () => fail() }, {}, settings);
    expect({ finished, fate: of('a1').fate }).toEqual({ finished: ['a2', 'a3'], fate: 'dead-lettered' });
  });
});

describe('groups that share one connection', () => {
  function sharing(seconds) {
    const connection = perProcess(() => ({ freeAt: 0 }));
    return (_, { signal }) => {
      const now = elapsedSeconds();
      connection().freeAt = Math.max(connection().freeAt, now) + seconds;
      const own = connection();
      signal.addEventListener('abort', () => {
        own.freeAt = 0;
      });
      return sleep(own.freeAt - now, signal);
    };
  }

  test('do not dead-letter each other, even with one attempt', async () => {
    const { dead, finished } = await story(traffic(500, 500), { any: sharing(10) }, { attempts: 1 });
    expect({ dead, finished: finished.length }).toEqual({ dead: [], finished: 500 });
  });

  test('are run fewer at a time, and more again later', async () => {
    const slow = sharing(10);
    const any = (run, context) => (elapsedSeconds() < 600 ? slow(run, context) : sleep(1));
    const waves = [0, 200, 2_400].flatMap((at) =>
      range(10).map((n) => ({ groupId: `g${n}`, body: `${at}-${n}`, atSeconds: at })),
    );
    const ticks = range(8).map((n) => ({ groupId: 'tick', body: `tick${n}`, atSeconds: 400 + 200 * n }));
    const { startTimes } = await story([...waves, ...ticks], { any }, {}, { maxConcurrency: 1 });

    const atOnce = (at) => range(10).filter((n) => startTimes[`${at}-${n}`][0] < at + 0.5).length;
    expect([0, 200, 2_400].map(atOnce)).toEqual([10, 5, 10]);
  });

  test('are run fewer at a time by the next process too, when the fence has ended this one', async () => {
    const later = range(10).map((n) => ({ groupId: `h${n}`, body: `h${n}`, atSeconds: 200 }));
    const acts = { 'g0-1': (run) => run === 1 && hang(), any: () => sleep(1) };
    const { startTimes, logged } = await story([...traffic(10, 10), ...later], acts, {}, { maxConcurrency: 1 });

    expect(logged('fence')).toHaveLength(1);
    expect(later.filter(({ body }) => startTimes[body][0] < 200.5)).toHaveLength(5);
  });
});

test('groups that run out of memory together are not blamed, and are then run fewer at a time', async () => {
  const heap = perProcess(() => ({ used: 0 }));
  const any = async () => {
    if (++heap().used > 5) await crash();
    await sleep(0.1);
    heap().used--;
  };
  const later = range(10).map((n) => ({ groupId: `h${n}`, body: `h${n}`, atSeconds: 200 }));
  const { dead, of } = await story([...traffic(10, 10), ...later], { any }, { attempts: 1 }, { maxConcurrency: 1 });
  expect({ dead, receives: of('h1').receives }).toEqual({ dead: [], receives: 1 });
});

test('other groups do not wait for a message that is known to hang', async () => {
  const later = { groupId: 'b', body: 'b1', atSeconds: 28 };
  const { startTimes } = await story([...group('a', 1), later], { a1: hang }, { waitSeconds: 0 }, { seed: 2 });
  expect(startTimes.b1[0]).toBeLessThan(33);
});

test('a healthy group is not passed over without end for groups that hang', async () => {
  const any = (run, { signal }, { body }) => {
    if (body === 'h1' && run < 5) fail();
    return sleep(body[0] === 'h' ? 4 : FOREVER, signal);
  };
  const { messages } = await story([...group('h', 20), ...traffic(30, 30)], { any }, {}, { untilSeconds: 600 });
  for (const message of messages.slice(0, 20)) expect(message.fate).toBe('succeeded');
});

describe('a wrapper that writes what the function has buffered', () => {
  async function buffering(healsAt, settings) {
    const written = [];
    let buffer = [];
    const handler = fifoHandler(({ body }) => buffer.push(body));
    const wrapped = async (event, context) => {
      buffer = [];
      const response = await handler(event, context);
      if (elapsedSeconds() < healsAt) fail();
      written.push(...buffer);
      return response;
    };
    return Object.assign(await simulate(wrapped, group('a', 10), settings), { written });
  }

  test('gets its batch again until it succeeds', async () => {
    expect((await buffering(600)).written).toEqual(bodies(group('a', 10)));
  });

  test('leaves the batch to the backstop if it never does', async () => {
    const { messages } = await buffering(FOREVER, { maxReceiveCount: 70 });
    expect(new Set(messages.map(({ fate }) => fate))).toEqual(new Set(['backstop']));
  });
});

test('a success that is acknowledged from the ledger is logged', async () => {
  const { finished, logged, of } = await story(group('a', 2), { a2: (run) => run < 3 && crash() });
  expect(times(finished, 'a1')).toBe(2);
  expect(logged('acknowledge')).toMatchObject([{ messageId: of('a1').id }]);
});

test("a neighbour's crash does not shorten a wait", async () => {
  const acts = { a1: (run) => run === 1 && fail(), b1: (run) => run === 1 && sleep(1).then(crash) };
  const { waits } = await story([...group('a', 1), ...group('b', 1)], acts, { waitSeconds: 3_000, jitter: 0 });
  expect(waits('a1')).toEqual([3_000]);
});

test('messages that failed together do not all retry together', async () => {
  const { waits, messages } = await story(traffic(10, 10), { any: (run) => run === 1 && fail() });
  expect(new Set(messages.flatMap(({ body }) => waits(body)))).toEqual(new Set([3, 4]));
});

test('if the 12 hours of visibility count from the first receive, a message still runs after them', async () => {
  const { changeVisibility } = FifoQueue.prototype;
  jest.spyOn(FifoQueue.prototype, 'changeVisibility').mockImplementation(function (...given) {
    if (this.clock.elapsedSeconds < 43_200) return changeVisibility.apply(this, given);
    throw new SqsError('InvalidParameterValue', 'Total VisibilityTimeout for the message is beyond the limit');
  });
  const { finished } = await story(group('a', 2), { a1: (run) => run < 4 && fail() }, { waitSeconds: 30_000 });
  expect(finished).toEqual(['a1', 'a2']);
});

// SQS does not promise to refuse an old receipt handle, and the change would reveal a group that is running elsewhere.
test.each([
  ['is made visible at once', 0, true],
  ['is left alone if its visibility has lapsed', 180, false],
])('a group that makes way for a suspect %s', async (_, receivedSecondsAgo, isChanged) => {
  const changeVisibility = jest.spyOn(FifoQueue.prototype, 'changeVisibility');
  const handler = fifoHandler(({ body }, { signal }) => body === 'a1' && sleep(FOREVER, signal), { waitSeconds: 0 });
  let firstReceive;
  function delayed(event, context) {
    const b1 = event.Records.find(({ body }) => body === 'b1');
    if (b1 && !firstReceive) {
      firstReceive = b1;
      b1.attributes.ApproximateFirstReceiveTimestamp -= receivedSecondsAgo * 1000;
    }
    return handler(event, context);
  }
  const messages = [...group('a', 1), { groupId: 'b', body: 'b1', atSeconds: 5 }];
  const { log } = await simulate(delayed, messages, { maxConcurrency: 1 });

  expect(log).toContainEqual(expect.objectContaining({ groupId: 'b', cause: 'sent-ahead' }));
  expect(changeVisibility.mock.calls.some(([handle]) => handle === firstReceive.receiptHandle)).toBe(isChanged);
});
