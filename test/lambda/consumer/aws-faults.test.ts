import { RetryLater } from 'sqs-unjam';
import { sleep } from 'sqs-unjam/testing';
import { fail, group, range, story } from '../../support/stories.js';

const MESSAGES = [...group('a', 6), ...group('b', 6)];
const ACTS = { a2: () => fail(), a3: (run) => run < 3 && fail(), b4: (run) => run < 2 && fail() };
const CALLS = ['ChangeMessageVisibilityBatch', 'SendMessage', 'BatchGetItem', 'PutItem'];
const FAULTS = ['fail', 'throttle', 'hang', 'fail-in-part', 'lose-reply', 'land-late'];

async function expectNoHarm(settings) {
  const simulation = await story(MESSAGES, ACTS, { attempts: 3 }, settings);
  const { dead, finished, of, timeline } = simulation;
  expect(timeline).toContain('injected fault');
  expect(timeline).not.toContain('Lambda timed out');
  expect(dead).toEqual(['a2']);
  expect(of('a2').runs).toBeGreaterThanOrEqual(3);
  expect(finished.filter((body) => body[0] === 'a')).toEqual(['a1', 'a3', 'a4', 'a5', 'a6']);
  expect(finished.filter((body) => body[0] === 'b')).toEqual(['b1', 'b2', 'b3', 'b4', 'b5', 'b6']);
  return simulation;
}

test.each(range(20))('30%% of calls going wrong does no harm (seed %i)', async (seed) => {
  await expectNoHarm({ seed, faults: { aws: 0.3 } });
});

test.each(CALLS.flatMap((call) => FAULTS.map((fault) => [call, fault])))(
  'two minutes in which every %s meets "%s" do no harm',
  async (broken, fault) => {
    await expectNoHarm({ faults: { aws: (call, seconds) => (call === broken && seconds < 120 ? fault : undefined) } });
  },
);

test('while the dead-letter queue refuses, the poison is not run again and its followers wait', async () => {
  const aws = (call, seconds) => (call === 'SendMessage' && seconds < 3_600 ? 'fail' : undefined);
  const { of, startTimes } = await expectNoHarm({ faults: { aws } });

  expect(of('a2').runs).toBe(3);
  expect(startTimes.a3[0]).toBeGreaterThan(3_600);
});

test('a day without the ledger does not reach the backstop', async () => {
  const aws = (call, seconds) => (/Item$/.test(call) && seconds < 86_400 ? 'fail' : undefined);
  await expectNoHarm({ faults: { aws } });
});

test('a failing ledger that keeps starts and loses ends convicts nobody of crashing', async () => {
  let hasRun = false;
  const aws = (call) => {
    if (call === 'BatchGetItem') hasRun = false;
    if (call === 'PutItem') return hasRun ? 'fail' : 'lose-reply';
  };
  const postpone = (run) => {
    hasRun = true;
    if (run < 6) fail(new RetryLater(1));
  };
  const { of } = await story(group('a', 1), { a1: postpone }, { attempts: 1 }, { faults: { aws } });
  expect(of('a1')).toMatchObject({ fate: 'succeeded', runs: 6 });
});

test('a dead letter that is delivered again is neither run nor sent again', async () => {
  const settings = { visibilityTimeoutSeconds: 900, faults: { duplicate: 0.9 } };
  const { dead, of } = await story(group('a', 1), { a1: () => fail() }, { attempts: 1 }, settings);

  expect(of('a1').receives).toBeGreaterThan(2);
  expect({ dead, runs: of('a1').runs }).toEqual({ dead: ['a1'], runs: 1 });
});

test('a hand-back that is repeated after a lost reply does not reveal a message that another invocation runs', async () => {
  const aws = (call) => (call === 'ChangeMessageVisibilityBatch' ? 'lose-reply' : undefined);
  const acts = { a1: (run) => (run === 1 ? fail() : sleep(15)) };
  const { started } = await story(group('a', 1), acts, { waitSeconds: 0 }, { oldHandlesWork: true, faults: { aws } });
  expect(started).toEqual(['a1', 'a1']);
});

test('a visibility call that hangs, and that the run does not need, leaves a slow message its time', async () => {
  const aws = (call) => (call === 'ChangeMessageVisibilityBatch' ? 'land-late' : undefined);
  const settings = { retentionSeconds: 720, faults: { aws } };
  const { started, dead } = await story(group('a', 2), { any: () => sleep(15) }, { attempts: 1 }, settings);
  expect([started, dead]).toEqual([['a1', 'a2'], []]);
});
