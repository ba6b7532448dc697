import { once } from 'node:events';
import { createServer } from 'node:http';
import { fifoHandler } from 'sqs-unjam';
import { elapsedSeconds, scriptOutage, simulate } from 'sqs-unjam/testing';
import { group, story } from '../../support/stories.js';

const at = (...times) => times.map((atSeconds) => ({ groupId: `g${atSeconds}`, body: `${atSeconds}`, atSeconds }));

test.each([
  [{}, { reason: 'attempts-exhausted', error: 'Error: the dependency is down' }],
  [{ error: new RangeError('full') }, { error: 'RangeError: full' }],
  [{ effect: 'hang' }, { reason: 'timed-out' }],
  [{ effect: 'crash' }, { reason: 'crashed' }],
])('the scripted outage %j fails only the calls in its stretch of time', async (script, verdict) => {
  const call = scriptOutage({ fromSeconds: 100, untilSeconds: 5_000, ...script });
  const { messages } = await story(at(99, 100, 5_000), { any: (_, { signal }) => call(signal) }, { attempts: 1 });
  expect(messages).toMatchObject([{ fate: 'succeeded' }, { verdict }, { fate: 'succeeded' }]);
});

test.each([
  [{ from: 1 }, 'scriptOutage has no option "from"'],
  [{ effect: 'explode' }, "'throw', 'hang' or 'crash'"],
  [{ fromSeconds: 60, untilSeconds: 30 }, 'later than fromSeconds (60)'],
])('the script %j is refused', (script, message) => {
  expect(() => scriptOutage(script)).toThrow(message);
});

describe('elapsedSeconds, outside the code that the handler calls', () => {
  test('works in a fake HTTP server', async () => {
    const server = createServer((_, response) => response.end(String(Math.round(elapsedSeconds()))));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const told = [];
    const ask = async () => told.push(await (await fetch(`http://127.0.0.1:${server.address().port}`)).text());
    await simulate(fifoHandler(ask), at(60, 3_600), { hangAfterMs: 60_000 }).finally(() => {
      server.close().closeAllConnections();
    });
    expect(told).toEqual(['60', '3600']);
  });

  test('does not guess between two simulations, or without one', async () => {
    const both = [story(group('a', 1)), story(group('b', 1))];
    expect(elapsedSeconds).toThrow('which of 2 simulations');
    await Promise.all(both);
    expect(elapsedSeconds).toThrow('only while simulate() is running');
  });
});
