import { discardOn } from 'sqs-unjam';
import { crash, sleep } from 'sqs-unjam/testing';
import { fail, group, story } from '../../support/stories.js';

class Obsolete extends Error {}

const error = new Error('it failed');
const withHooks = (hooks) =>
  story(
    group('a', 3),
    { a1: () => fail(error), a2: () => fail(new Obsolete()) },
    { attempts: 2, jitter: 0, rules: [discardOn(Obsolete)], ...hooks },
  );

test('each hook is called once for its event, with the message and the error', async () => {
  const calls = [];
  const hook =
    (name) =>
    (message, { signal: _, ...details }) =>
      calls.push([name, message.body, details]);
  await withHooks({ onRetry: hook('retry'), onDeadLetter: hook('dead letter'), onDiscard: hook('discard') });

  expect(calls).toEqual([
    ['retry', 'a1', { error, attempt: 1, attempts: 2, waitSeconds: 3 }],
    ['dead letter', 'a1', { error, reason: 'attempts-exhausted', attempts: 2 }],
    ['discard', 'a2', { error: expect.any(Obsolete) }],
  ]);
});

describe.each(['onRetry', 'onDeadLetter', 'onDiscard'])('%s', (name) => {
  test.each([
    ['throws', () => fail()],
    ['rejects', async () => fail(null)],
    ['waits for its signal', (_, { signal }) => sleep(Number.POSITIVE_INFINITY, signal)],
    ['hangs', () => sleep(Number.POSITIVE_INFINITY)],
  ])('that %s changes no fate, order or count', async (_, hook) => {
    const { started, messages, dead, logged } = await withHooks({ [name]: hook });

    expect({ started, dead }).toEqual({ started: ['a1', 'a1', 'a2', 'a3'], dead: ['a1'] });
    expect(messages.map(({ fate }) => fate)).toEqual(['dead-lettered', 'discarded', 'succeeded']);
    expect(logged('warning')).toMatchObject([{ message: expect.stringContaining('a hook failed') }]);
  });
});

test('the time that a hook took is not charged to the next message', async () => {
  const acts = { a1: crash, a2: (_, { signal }) => sleep(20, signal) };
  const { dead } = await story(group('a', 2), acts, { attempts: 1, onDeadLetter: () => sleep(10) });
  expect(dead).toEqual(['a1']);
});
