import { Logger } from '@aws-lambda-powertools/logger';
import pino from 'pino';
import { discardOn, fifoHandler } from 'sqs-unjam';
import { crash, sleep } from 'sqs-unjam/testing';
import { METRICS } from '../../../lambda/telemetry/metrics.js';
import { SimulatedProcess } from '../../../lib/testing/process.js';
import { context, ENVIRONMENT, eventOf } from '../../support/lambda.js';
import { fail, group, story } from '../../support/stories.js';

class Obsolete extends Error {}

afterEach(() => jest.restoreAllMocks());

/** The lines that a simulated function writes to standard output, which the simulator otherwise drops. */
function printed() {
  const lines = [];
  const { createPlatform } = SimulatedProcess.prototype;
  jest.spyOn(SimulatedProcess.prototype, 'createPlatform').mockImplementation(function () {
    return { ...createPlatform.call(this), print: (line) => lines.push(line) };
  });
  return lines;
}

const ACTS = { a1: () => fail(), a2: () => fail(new Obsolete('too late')), b1: (run) => run <= 2 && crash() };
const OPTIONS = { attempts: 2, jitter: 0, rules: [discardOn(Obsolete)] };

test('each retry, dead letter, discard and crash is one JSON line that says which attempt it was', async () => {
  const lines = printed();
  const { of } = await story(
    [...group('a', 3), ...group('b', 1)],
    ACTS,
    { ...OPTIONS, metrics: false },
    { batchSize: 3 },
  );
  const about = (body) => lines.map((line) => JSON.parse(line)).filter(({ messageId }) => messageId === of(body).id);

  expect(about('a1')).toMatchObject([
    {
      level: 'WARN',
      event: 'retry',
      message: 'attempt 1 of 2 failed; retrying in 3 s',
      groupId: 'a',
      waitSeconds: 3,
      error: 'Error: it failed',
    },
    {
      level: 'ERROR',
      event: 'dead-letter',
      message: 'attempt 2 of 2 failed; dead-lettered (2 attempts: 1 run and 1 retry)',
      reason: 'attempts-exhausted',
    },
  ]);
  expect(about('a2')).toMatchObject([{ event: 'discard', attempt: 1, attempts: 2, error: 'Obsolete: too late' }]);
  expect(about('a3')).toEqual([]);
  expect(about('b1')).toMatchObject([{ event: 'crash', message: 'attempt 1 of 2 started alone and never ended' }]);
});

test.each([
  ['short', 'hunter2'],
  ['long', `{"padding": "${'x'.repeat(100)}", "password": hunter2, "more": "${'y'.repeat(100)}"}`],
  ['of several lines', 'hunter2\n    at hunter2'],
])('a %s body that JSON.parse quotes in its error stays out of the log', async (_, body) => {
  const lines = printed();
  await story([{ groupId: 'a', body }], { any: () => JSON.parse(body) }, { attempts: 2 });

  expect(lines.join()).toContain('SyntaxError');
  expect(lines.join()).not.toContain('hunter2');
});

test('an error cannot break its line or steer a terminal', async () => {
  const lines = printed();
  const text = 'one\n{"_aws":{}}\u001b[2J\u009b\u202e\u2028';
  await story(group('a', 1), { a1: () => fail(new Error(text)) }, { attempts: 1, metrics: false });

  expect(lines).toEqual([expect.stringMatching(/^[ -~]+$/)]);
  expect(JSON.parse(lines[0]).error).toBe(`Error: ${text}`);
});

describe('the logger option', () => {
  const retryLine = { message: 'attempt 1 of 2 failed; retrying in 3 s', groupId: 'a', error: 'Error: it failed' };
  const logWith = (logger) => story(group('a', 1), ACTS, { ...OPTIONS, logger, metrics: false });

  test("takes Powertools' Logger", async () => {
    const write = jest.spyOn(process.stderr, 'write').mockImplementation(() => true);
    await logWith(new Logger({ serviceName: 'orders' }));
    expect(JSON.parse(write.mock.calls[0][0])).toMatchObject({ ...retryLine, level: 'WARN', service: 'orders' });
  });

  test('takes pino', async () => {
    const lines = [];
    await logWith(pino({}, { write: (line) => lines.push(JSON.parse(line)) }));
    expect(lines).toMatchObject([{ ...retryLine, level: 40 }, { level: 50 }]);
  });

  test.each([() => fail(), async () => fail()])('falls back to standard output when %s', async (broken) => {
    const lines = printed();
    const { dead } = await logWith({ info: broken, warn: broken, error: broken });
    expect(dead).toEqual(['a1']);
    expect(JSON.parse(lines[0])).toMatchObject(retryLine);
  });
});

describe('metrics', () => {
  test('are one embedded-metrics line, written straight to standard output', async () => {
    jest.replaceProperty(process, 'env', ENVIRONMENT);
    const write = jest.spyOn(process.stdout, 'write').mockImplementation(() => true);
    await fifoHandler(() => {})(eventOf([...group('a', 2), ...group('b', 1)]), context);

    expect(write.mock.calls).toEqual([[expect.stringMatching(/^\{.*\}\n$/)]]);
    const Metrics = METRICS.map((Name) => ({ Name, Unit: Name === 'MessageAge' ? 'Seconds' : 'Count' }));
    expect(JSON.parse(write.mock.calls[0][0])).toEqual({
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
      level: 'INFO',
      _aws: {
        Timestamp: expect.closeTo(Date.now(), -5),
        CloudWatchMetrics: [{ Namespace: 'sqs-unjam', Dimensions: [['QueueName']], Metrics }],
      },
      QueueName: 'orders.fifo',
      ...Object.fromEntries(METRICS.map((name) => [name, 0])),
      Succeeded: 3,
      MessageAge: expect.any(Number),
    });
  });

  test("claim the function's log level, so that Lambda's filter lets them through", async () => {
    jest.replaceProperty(process, 'env', { ...ENVIRONMENT, AWS_LAMBDA_LOG_LEVEL: 'WARN' });
    const write = jest.spyOn(process.stdout, 'write').mockImplementation(() => true);
    await fifoHandler(() => {})(eventOf(group('a', 1)), context);

    expect(JSON.parse(write.mock.calls[0][0])).toMatchObject({ level: 'WARN', Succeeded: 1 });
  });

  test.each([
    ['a crash, although the invocation that found it crashes too', () => crash(), 'Crashed', 'crash'],
    ['a retry, although the fence ends the process', () => sleep(3_600), 'Retried', 'retry'],
  ])('count %s', async (_, act, metric, event) => {
    const lines = printed();
    const { logged } = await story(group('a', 1), { a1: act }, { attempts: 3 });

    const total = lines.reduce((sum, line) => sum + (JSON.parse(line)[metric] ?? 0), 0);
    expect(total).toBeGreaterThan(1);
    expect(total).toBe(logged(event).length);
  });

  test('add up to what happened', async () => {
    const lines = printed();
    const aws = (call, seconds) => (call === 'SendMessage' && seconds < 5 ? 'fail' : undefined);
    await story([...group('a', 3), ...group('b', 1)], ACTS, OPTIONS, { batchSize: 3, faults: { aws } });

    const metrics = lines.map((line) => JSON.parse(line)).filter((line) => line._aws);
    const total = (name) => [name, metrics.reduce((sum, line) => sum + line[name], 0)];
    expect(Object.fromEntries(METRICS.map(total))).toEqual({
      Succeeded: 2,
      Retried: 1,
      Spared: 0,
      Held: 0,
      MessageAge: expect.any(Number),
      DeadLettered: 1,
      Discarded: 1,
      Crashed: 1,
      AwsCallsFailed: 1,
    });
  });
});

test('console as the logger gives the same JSON lines as none', async () => {
  const lines = printed();
  await story(group('a', 1), { a1: () => fail() }, { attempts: 1, metrics: false, logger: console });
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([{ level: 'ERROR', event: 'dead-letter' }]);
});

test('a describeError that throws draws a warning, and what a predicate throws goes through one that works', async () => {
  const warnings = async (options) =>
    (await story(group('a', 1), { a1: () => fail() }, { attempts: 1, ...options }))
      .logged('warning')
      .map(({ message }) => message);
  expect(await warnings({ describeError: () => fail() })).toEqual([expect.stringContaining('describeError threw')]);
  const rules = [discardOn(() => fail(new Error('secret')))];
  expect(await warnings({ rules, describeError: () => 'redacted' })).toEqual([
    expect.stringMatching(/ignored: redacted$/),
  ]);
});
