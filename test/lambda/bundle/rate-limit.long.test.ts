import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { runScenario } from '../../../lib/local/scenario.js';
import { stretchOverRate } from '../../support/rates.js';
import { bodies, group, range } from '../../support/stories.js';
import { runInVirtualTime } from '../../support/virtual-time/index.js';

/** What a status makes the caller do. */
const [BLOCK, CRASH, FAIL] = [201, 410, 500];

/** Runs caller.ts against a server that notes each call. `answers` has the status of some, by their number. */
async function count(messages, answers, settings) {
  const calls = [];
  let clock;
  const server = createServer(({ url }, response) => {
    const { name, pid } = Object.fromEntries(new URLSearchParams(url.slice(1)));
    calls.push({ name, pid, seconds: clock.now() / 1000 });
    response.writeHead(answers[calls.length] ?? 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const scenario = {
    entry: join(__dirname, 'caller.ts'),
    environment: { SERVER: `http://127.0.0.1:${server.address().port}` },
    limitSeconds: 3_600,
    messages,
    ...settings,
  };
  const recording = await runInVirtualTime(scenario, undefined, (staged) => {
    clock = staged.clock;
    return runScenario(staged);
  }).finally(() => server.close());

  expect(recording).toMatchObject({ finished: true, deadLetters: [] });
  expect(new Set(calls.map(({ name }) => name))).toEqual(new Set(bodies(messages)));
  return { times: calls.map(({ seconds }) => seconds - calls[0].seconds), pids: new Set(calls.map(({ pid }) => pid)) };
}

test('four processes keep one limit between them, through failures and a crash', async () => {
  const messages = range(16).flatMap((number) => group(`g${number}-`, 5));
  const answers = { 2: FAIL, 20: FAIL, 30: CRASH };
  const settings = { maxRunsPerSecond: 2, maxConcurrency: 4, timeoutSeconds: 30, visibilityTimeoutSeconds: 30 };
  const { times, pids } = await count(messages, answers, settings);
  expect(pids.size).toBeGreaterThanOrEqual(4);
  expect(stretchOverRate(times, 2)).toBeUndefined();
  expect(times.filter((seconds) => seconds < 25).length).toBeGreaterThan(0.8 * 2 * 25);
});

test('slots that pass while a neighbour blocks the event loop are forfeited, and not all used at once', async () => {
  const messages = range(10).flatMap((number) => group(`g${number}-`, 1));
  const { times } = await count(messages, { 2: BLOCK }, { maxRunsPerSecond: 2 });
  expect(stretchOverRate(times, 2)).toBeUndefined();
});
