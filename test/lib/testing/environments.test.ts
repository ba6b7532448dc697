import { fifoHandler } from 'sqs-unjam';
import { crash, elapsedSeconds, perProcess, simulate, sleep } from 'sqs-unjam/testing';
import { fail, range } from '../../support/stories.js';

const every = (seconds, count) => range(count).map((n) => ({ groupId: `g${n}`, body: `${n}`, atSeconds: n * seconds }));

/** The number of the process that served each invocation. `act` gets the number of the invocation. */
async function processesOf(messages, settings, act = () => {}) {
  let count = 0;
  const process = perProcess(() => ++count);
  const seen = [];
  await simulate(async () => void (await act(seen.push(process()))), messages, settings);
  return seen;
}

test('even a quiet queue is spread over as many environments as may run at once, each used again', async () => {
  const seen = await processesOf(every(1, 100), { maxConcurrency: 3 });
  expect(new Set(seen)).toEqual(new Set([1, 2, 3]));
  for (const process of [1, 2, 3]) expect(seen.filter((one) => one === process).length).toBeGreaterThan(20);
});

test('a process serves one invocation at a time', async () => {
  expect(await processesOf(every(1, 3), {}, () => sleep(10))).toEqual([1, 2, 3]);
});

test.each([
  ['a crash', () => crash(), [1, 2]],
  ['a timeout', () => sleep(60), [1, 2]],
  ['a handler that throws', () => fail(), [1, 1]],
])('after %s, the processes are %j', async (_, mishap, expected) => {
  expect(await processesOf(every(1, 1), { maxConcurrency: 1 }, (n) => n === 1 && mishap())).toEqual(expected);
});

test.each([
  ['when it has been idle for ten minutes', every(601, 3), {}, 3],
  ['after two hours, however busy', every(300, 30), {}, 2],
  ['by the fault coldStart', every(1, 4), { coldStart: 1 }, 4],
])('an environment is recycled %s', async (_, messages, faults, processes) => {
  expect((await processesOf(messages, { maxConcurrency: 1, faults })).at(-1)).toBe(processes);
});

test('work that is left running is frozen until the next invocation', async () => {
  const thawedAt = [];
  const handler = fifoHandler(({ body }) => {
    if (body === '1') void sleep(1).then(() => thawedAt.push(elapsedSeconds()));
  });
  await simulate(handler, every(100, 2), { maxConcurrency: 1 });
  expect(thawedAt.map(Math.round)).toEqual([200]);
});
