import { RetryLater } from 'sqs-unjam';
import { sleep } from 'sqs-unjam/testing';
import { fail, group, story } from '../../support/stories.js';

const fates = ({ messages }) => messages.map(({ fate }) => fate);
const late = { groupId: 'a', body: 'late', atSeconds: 20 };

test('nothing is received between pause and resume', async () => {
  const operator = [
    { atSeconds: 10, action: 'pause' },
    { atSeconds: 500, action: 'resume' },
  ];
  const { startTimes } = await story([...group('a', 1), late], {}, {}, { operator });
  expect([startTimes.a1, startTimes.late].flat().map(Math.round)).toEqual([0, 500]);
});

test('an invocation that outlasts a pause still counts towards the concurrency', async () => {
  const operator = [
    { atSeconds: 1, action: 'pause' },
    { atSeconds: 2, action: 'resume' },
  ];
  const settings = { operator, maxConcurrency: 1, batchSize: 1 };
  const { startTimes } = await story([...group('a', 1), ...group('b', 1)], { a1: () => sleep(10) }, {}, settings);
  expect(startTimes.b1.map(Math.round)).toEqual([10]);
});

test.each([
  [undefined, 'waiting'],
  [3_600, 'expired'],
])('retention runs on during a pause: with untilSeconds %s, the message ends as %s', async (untilSeconds, fate) => {
  const settings = { operator: [{ atSeconds: 10, action: 'pause' }], retentionSeconds: 1_800, untilSeconds };
  expect(fates(await story([late], {}, {}, settings))).toEqual([fate]);
});

test('untilSeconds ends a simulation in the middle of a wait', async () => {
  const ended = await story(group('a', 2), { a2: () => fail(new RetryLater(600)) }, {}, { untilSeconds: 1_000 });
  expect([fates(ended), ended.of('a2').runs, ended.elapsedSeconds]).toEqual([['succeeded', 'waiting'], 2, 1_000]);
});

test.each([
  [{ atSeconds: 1 }, "action in the operator's step 1 is undefined, but must be one of retry, skip"],
  [{ action: 'retry' }, "atSeconds in the operator's step 1 is undefined"],
  [{ atSeconds: 200, action: 'retry' }, 'no later than untilSeconds (100)'],
  [{ atSeconds: 1, action: 'retry', group: 'a' }, 'has no option "group"'],
  [{ atSeconds: 1, action: 'pause', groupId: 'a' }, 'pause is for the whole queue'],
  [{ atSeconds: 1, action: 'skip', groupId: 'a', body: 'x' }, 'given only to retry one group'],
  [{ atSeconds: 1, action: 'retry', groupId: 'a', body: '' }, "The body in the operator's step 1 cannot be used"],
])('the step %j is refused', async (step, message) => {
  await expect(story([], {}, {}, { operator: [step], untilSeconds: 100 })).rejects.toThrow(message);
});
