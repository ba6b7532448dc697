// A hold outlasts its message: whatever takes that from the queue, nothing behind it runs.

import { deadLetterOn, discardOn, fifoBatchHandler, fifoHandler, holdOn, retryOn } from 'sqs-unjam';
import { crash, elapsedSeconds, simulate, sleep } from 'sqs-unjam/testing';
import { Calls } from '../../../lambda/store/calls.js';
import { fail, group, range, story } from '../../support/stories.js';

const [HOUR, DAY] = [3_600, 86_400];
const HOLD = { whenExhausted: 'hold' };
class Busy extends Error {}

afterEach(() => jest.restoreAllMocks());

const AMOUNTS = ['100', 'bad', '-120', ...range(8).map(String)];

/** Each group has +100, a bad event, -120 and eight more, and gets one more event after twelve days. */
async function accounts({ options = {}, settings = {}, groups = ['a'], bad = () => fail(), batches = false }) {
  const balances = Object.fromEntries(groups.map((groupId) => [groupId, 0]));
  const applied = new Set();
  const apply = async (messages, context) => {
    if (messages.some(({ body }) => body === 'bad')) await bad(context);
    for (const { id, groupId, body } of messages.filter(({ id }) => !applied.has(id))) {
      applied.add(id);
      balances[groupId] += Number(body);
    }
  };
  const handler = batches
    ? fifoBatchHandler(apply, { ...HOLD, ...options })
    : fifoHandler((message, context) => apply([message], context), { ...HOLD, ...options });
  const events = groups.flatMap((groupId) => [
    ...AMOUNTS.map((body) => ({ groupId, body })),
    { groupId, body: '9', atSeconds: 12 * DAY },
  ]);
  return { ...(await simulate(handler, events, { untilSeconds: 13 * DAY, ...settings })), balances };
}

const downFor = (days) => (call, seconds) =>
  seconds > HOUR && seconds < days * DAY && /Item/.test(call) ? 'fail' : undefined;

test.each([
  ['a backstop of 3', { settings: { maxReceiveCount: 3 } }],
  ['a backstop of 1', { settings: { maxReceiveCount: 1 } }],
  ['a backstop of 60', { settings: { maxReceiveCount: 60 } }],
  ['a backstop of 3 and a batch function', { settings: { maxReceiveCount: 3 }, batches: true }],
  ['a backstop of 3 and a hang', { settings: { maxReceiveCount: 3 }, bad: ({ signal }) => sleep(Infinity, signal) }],
  ['a rule of 95 attempts that never matches', { options: { rules: [retryOn(Busy, { attempts: 95 })] } }],
  ['90 attempts', { options: { attempts: 90 } }],
  ['a retention of four days', { settings: { retentionSeconds: 4 * DAY } }],
  ['the defaults', {}],
  ['a ledger that is down for 2.5 days', { settings: { faults: { aws: downFor(2.5) } } }],
  ['three such groups, which pass for an outage', { groups: ['a', 'b', 'c'] }],
])('with %s, the balance stays 100 and the rest is dead-lettered in order', async (_, given) => {
  const { balances, deadLetters } = await accounts(given);
  for (const [id, balance] of Object.entries(balances)) {
    const letters = deadLetters.filter(({ groupId }) => groupId === id).map(({ body }) => body);
    expect([balance, letters]).toEqual([100, [...AMOUNTS.slice(1), '9']]);
  }
});

test('a message that crashes until the backstop takes its batch closes its group too', async () => {
  const { balances, messages } = await accounts({ settings: { maxReceiveCount: 3 }, bad: crash });
  expect([balances.a, messages[1].fate, messages.at(-1).verdict.reason]).toEqual([100, 'backstop', 'group-closed']);
});

test('the followers and later arrivals have the reason group-closed, and never ran', async () => {
  const { messages } = await accounts({});
  expect(messages[1].verdict.reason).toBe('retention');
  for (const message of messages.slice(2))
    expect(message).toMatchObject({ runs: 0, verdict: { reason: 'group-closed' } });
});

test.each([
  ['a rule of 95 attempts', { options: { rules: [retryOn(Busy, { attempts: 95 })] } }],
  ['90 attempts', { options: { attempts: 90 } }],
  ['a backstop of 60', { settings: { maxReceiveCount: 60 } }],
])('%s leaves a hold its ten days', async (_, given) => {
  const { messages, log } = await accounts(given);
  expect(messages[1].endedAtSeconds).toBeGreaterThan(10 * DAY);
  expect(log.filter(({ message }) => message.includes('end a hold'))).toEqual([]);
});

test.each([
  [{ maxReceiveCount: 3 }, 'at once'],
  [{ retentionSeconds: DAY }, 'after about 17 hours'],
])('under %j, the handler says at its start that a hold ends %s', async (settings, when) => {
  const warnings = async (options) =>
    (await story(group('a', 1), {}, options, settings)).logged('warning').map(({ message }) => message);
  expect(await warnings(HOLD)).toContainEqual(expect.stringContaining(`end a hold ${when}`));
  expect(await warnings({})).not.toContainEqual(expect.stringContaining('hold'));
});

describe('a group goes on, with later arrivals too, when its held message is settled by', () => {
  class Gap extends Error {}
  class Gone extends Error {}
  class Bad extends Error {}
  const options = { rules: [holdOn(Gap), discardOn(Gone), deadLetterOn(Bad)] };
  const messages = [...group('a', 2), { groupId: 'a', body: 'later', atSeconds: DAY }];
  const ways = [
    ['a success', 'retry', () => {}],
    ['a discard', 'retry', () => fail(new Gone())],
    ['deadLetterOn', 'retry', () => fail(new Bad())],
    ['its spent attempts', 'retry', () => fail()],
    ['a skip', 'skip', () => {}],
  ];
  const settleBy = (action, act) =>
    story(messages, { a1: () => (elapsedSeconds() < 600 ? fail(new Gap()) : act()) }, options, {
      operator: [{ atSeconds: 600, action }],
    });

  test.each(ways)('%s', async (_, action, act) => {
    expect((await settleBy(action, act)).finished.slice(-2)).toEqual(['a2', 'later']);
  });

  test.each(ways)(
    '%s, although the first write of its row and the first that clears it fail',
    async (_, action, act) => {
      const { writeRow } = Calls.prototype;
      const failed = new Set();
      jest.spyOn(Calls.prototype, 'writeRow').mockImplementation(async function (until, task, row, about) {
        const kind = row.json === '{}' ? 'clear' : 'write';
        if (task !== 'record-hold' || failed.has(kind)) return writeRow.call(this, until, task, row, about);
        failed.add(kind);
        return 'failed';
      });
      expect((await settleBy(action, act)).finished.slice(-2)).toEqual(['a2', 'later']);
      expect(failed.size).toBe(2);
    },
  );
});

test('a message before the held one that is delivered again closes nothing', async () => {
  for (const seed of range(10)) {
    const settings = { seed, faults: { duplicate: 0.5, shortBatch: 0.5 }, untilSeconds: 5 * HOUR };
    const { messages } = await story(group('a', 4), { a3: () => fail() }, { ...HOLD, attempts: 1 }, settings);
    expect(messages.map(({ fate }) => fate)).toEqual(['succeeded', 'succeeded', 'held', 'waiting']);
  }
});

test.each([
  ['whenExhausted', HOLD, { BatchGetItem: 1 }],
  ['holdOn', { rules: [holdOn(Busy)] }, { BatchGetItem: 1 }],
  ['a rule that ends in a hold', { rules: [retryOn(Busy, HOLD)] }, { BatchGetItem: 1 }],
  ['no holds', { rules: [retryOn(Busy)] }, {}],
])('with %s, a healthy batch makes these calls', async (_, options, calls) => {
  const { awsCalls } = await story([...group('a', 5), ...group('b', 5)], {}, options);
  expect(awsCalls).toEqual(calls);
});

test('nothing runs while the rows cannot be read', async () => {
  const aws = (call, seconds) => (call === 'BatchGetItem' && seconds < 600 ? 'fail' : undefined);
  const { startTimes, finished } = await story(group('a', 2), {}, HOLD, { faults: { aws } });
  expect(startTimes.a1[0]).toBeGreaterThan(600);
  expect(finished).toEqual(['a1', 'a2']);
});

describe('while the ledger takes no writes', () => {
  const writesFail = (from, until, fault = 'fail') => ({
    aws: (call, seconds) => (call === 'PutItem' && seconds > from && seconds < until ? fault : undefined),
  });

  test('a held message that is retried does not succeed again and again', async () => {
    let isDown = false;
    const a1 = () => {
      if (elapsedSeconds() < 600) fail();
      isDown = true;
    };
    const faults = { aws: (call, seconds) => (call === 'PutItem' && isDown && seconds < 1_200 ? 'fail' : undefined) };
    const { finished } = await story(group('a', 2), { a1 }, HOLD, {
      faults,
      operator: [{ atSeconds: 600, action: 'retry' }],
    });
    expect(finished).toEqual(['a1', 'a1', 'a2']);
  });

  test('a message on its last receive still gets its run', async () => {
    const settings = { maxReceiveCount: 3, faults: writesFail(10, 100, 'hang') };
    const { of } = await story(group('a', 1), { a1: (run) => run < 3 && fail() }, HOLD, settings);
    expect(of('a1').fate).toBe('succeeded');
  });

  test('a hold is not announced', async () => {
    const onHold = jest.fn();
    const { logged, of } = await story(
      group('a', 1),
      { a1: () => fail() },
      { ...HOLD, attempts: 1, onHold },
      { faults: writesFail(0, 300) },
    );
    expect(of('a1').runs).toBeGreaterThan(1);
    expect([onHold.mock.calls.length, logged('hold').length]).toEqual([1, 1]);
  });

  test('a hold does not spend its few receives', async () => {
    const messages = [...group('a', 1), { groupId: 'a', body: 'later', atSeconds: HOUR }];
    const settings = { maxReceiveCount: 3, faults: writesFail(0, 600), untilSeconds: 2 * DAY };
    const { finished } = await story(messages, { a1: () => fail(new Busy()) }, { rules: [holdOn(Busy)] }, settings);
    expect(finished).toEqual([]);
  });
});
