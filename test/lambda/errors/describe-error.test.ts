import { discardOn, RetryLater } from 'sqs-unjam';
import { elapsedSeconds } from 'sqs-unjam/testing';
import * as worlds from '../../../lib/testing/world.js';
import { fail, group, story } from '../../support/stories.js';

const { createWorld } = jest.requireActual('../../../lib/testing/world.js');
jest.mock('../../../lib/testing/world.js', () => ({
  ...jest.requireActual('../../../lib/testing/world.js'),
  createWorld: jest.fn(),
}));

const EMAIL = 'ann@example.com';
const THROWN = new RangeError(`no customer ${EMAIL}`);
const redact = (_error, described) => described.replace(/\S+@\S+/g, '[email]');

/** A story, and as text: its log, every row that was ever written to its ledger, and its dead letters. */
async function recorded(...told) {
  let writes;
  worlds.createWorld.mockImplementation((...given) => {
    const world = createWorld(...given);
    writes = jest.spyOn(world.ledger, 'set');
    return world;
  });
  const simulation = await story(...told);
  const places = [simulation.log, writes.mock.calls, simulation.deadLetters];
  return { ...simulation, places: places.map((place) => JSON.stringify(place)) };
}

test('describeError applies to the log, the ledger and the dead letter alike, and a hook gets the error itself', async () => {
  const onDeadLetter = jest.fn();
  const options = { attempts: 2, describeError: redact, onDeadLetter };
  const { places } = await recorded(group('a', 2), { a1: () => fail(THROWN) }, options);

  expect(places).toEqual(Array(3).fill(expect.stringContaining('RangeError: no customer [email]')));
  expect(places.join()).not.toContain(EMAIL);
  expect(onDeadLetter.mock.calls[0][1].error).toBe(THROWN);
});

const oneIn = (...groupIds) => groupIds.flatMap((groupId) => group(groupId, 1));
const forAWhile = (error) => () => elapsedSeconds() < 900 && fail(error);

test.each([
  ['a hold', oneIn('a'), THROWN, { whenExhausted: 'hold' }],
  ['a discard', oneIn('a'), THROWN, { rules: [discardOn(RangeError)] }],
  ['a postponement', oneIn('a'), new RetryLater(300, { cause: THROWN }), {}],
  ['an outage', oneIn('a', 'b', 'c'), THROWN, {}],
  ['a hook that fails', oneIn('a'), new Error('plain'), { onRetry: () => fail(THROWN) }],
  ['a body that is refused', oneIn('a'), undefined, { parse: () => fail(new SyntaxError(`bad ${EMAIL}`)) }],
])('what it removes is nowhere after %s', async (_, messages, error, options) => {
  const { places } = await recorded(messages, { any: forAWhile(error) }, { ...options, describeError: redact });
  expect(places.join()).toContain('[email]');
  expect(places.join()).not.toContain(EMAIL);
});

test.each([
  ['throws', () => fail()],
  ['rejects', async () => fail()],
  ['returns nothing', () => {}],
])('one that %s changes nothing', async (_, describeError) => {
  const { started, of } = await recorded(group('a', 2), { a1: () => fail(THROWN) }, { attempts: 2, describeError });
  expect([started, of('a1').verdict.error]).toEqual([['a1', 'a1', 'a2'], `RangeError: no customer ${EMAIL}`]);
});

test('an error that it rewords still names its outage', async () => {
  const act = forAWhile(new Error('the carrier answered 503'));
  const { dead } = await recorded(oneIn('a'), { a1: act }, { describeError: () => 'hidden' });
  expect(dead).toEqual([]);
});
