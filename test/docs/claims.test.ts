import { processPartialResponse, SqsFifoPartialProcessorAsync } from '@aws-lambda-powertools/batch';
import { RetryLater } from 'sqs-unjam';
import { simulate } from 'sqs-unjam/testing';
import { METRICS } from '../../lambda/telemetry/metrics.js';
import { page, samples } from '../support/manual.js';
import { fail, group, range, story } from '../support/stories.js';

const HOUR = 3_600;

describe("the README's table of outcomes", () => {
  const settings = { visibilityTimeoutSeconds: 30, retentionSeconds: 180, timeoutSeconds: 4 };

  async function outcome(handlerFor, more = {}) {
    const ran = new Set();
    const run = async ({ body }) => ran.add(Number(body.slice(1))) && body === 'a5' && fail();
    const { messages } = await simulate(handlerFor(run), group('a', 10), { ...settings, ...more });
    const numbers = (fate) => range(10).filter((number) => messages[number - 1].fate === fate);
    return {
      expired: numbers('expired'),
      dead: numbers('backstop'),
      neverRan: range(10).filter((one) => !ran.has(one)),
    };
  }

  test('a handler that throws', async () => {
    const throws =
      (run) =>
      async ({ Records }) => {
        for (const record of Records) await run(record);
      };
    expect(await outcome(throws)).toEqual({ expired: range(10), dead: [], neverRan: [6, 7, 8, 9, 10] });
  });

  test('the textbook handler', async () => {
    const textbook = (run) => (event) =>
      processPartialResponse(event, run, new SqsFifoPartialProcessorAsync(), { throwOnFullBatchFailure: false });
    expect(await outcome(textbook, { maxReceiveCount: 3 })).toEqual({
      expired: [],
      dead: [5, 6, 7, 8, 9, 10],
      neverRan: [6, 7, 8, 9, 10],
    });
  });
});

test('the table of default waits', async () => {
  const waitsOf = async (waitSeconds) =>
    (await story(group('a', 1), { a1: () => fail() }, { attempts: 8, jitter: 0, waitSeconds })).waits('a1');
  const [exponential, polynomial] = await Promise.all([undefined, 'polynomial'].map(waitsOf));
  expect(page('failures.md')).toContain(`the default | ${exponential.join(' | ')} |`);
  expect(page('failures.md')).toContain(`'polynomial'\` | ${polynomial.join(' | ')} |`);
});

test.each([
  [60, 9 * 24 * HOUR, 10 * 24 * HOUR],
  [1, 8 * 24 * HOUR, 9 * 24 * HOUR],
])('how long RetryLater(%i) lasts', async (seconds, least, most) => {
  const later = new RetryLater(seconds);
  const { elapsedSeconds } = await story(group('a', 10), { a1: () => fail(later) });
  expect(elapsedSeconds).toBeGreaterThan(least);
  expect(elapsedSeconds).toBeLessThan(most);
});

test('without the ledger, the backstop is about two days away', async () => {
  const { of, elapsedSeconds } = await story(
    group('a', 1),
    { a1: () => fail() },
    {},
    { faults: { aws: () => 'fail' } },
  );
  expect([of('a1').fate, Math.round(elapsedSeconds / (24 * HOUR))]).toEqual(['backstop', 2]);
});

test('the sample log line and verdict have the fields of real ones, and every metric is listed', async () => {
  const { log, deadLetters } = await story(group('a', 1), { a1: () => fail() }, { attempts: 3 });
  const [line, verdict] = ['handler.md', 'how-it-works.md'].map((name) => JSON.parse(samples(name, 'json')[0]));

  expect(Object.keys(line)).toEqual(['timestamp', 'level', ...Object.keys(log[1])]);
  expect(Object.keys(verdict)).toEqual(Object.keys(JSON.parse(deadLetters[0].attributes['unjam.verdict'].StringValue)));
  for (const metric of METRICS) expect(page('handler.md')).toContain(`\`${metric}\``);
});
