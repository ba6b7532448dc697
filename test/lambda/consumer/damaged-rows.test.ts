import * as worlds from '../../../lib/testing/world.js';
import { fail, group, story } from '../../support/stories.js';

jest.mock('../../../lib/testing/world.js', () => {
  const actual = jest.requireActual('../../../lib/testing/world.js');
  return { ...actual, createWorld: jest.fn(actual.createWorld) };
});

/** Between the first and second runs of a1 and b1, `json` replaces the rows whose ids `choose` gives. */
function withDamage(json, choose) {
  const b1 = (run, _, { id }) => {
    if (run > 1) return;
    const { clock, ledger } = worlds.createWorld.mock.results.at(-1).value;
    clock.after(1_000, () => {
      for (const damaged of choose(id)) ledger.set(damaged, { id: damaged, version: 5_000, json });
    });
    fail();
  };
  return story([...group('a', 2), ...group('b', 2)], { a1: () => fail(), b1 }, { attempts: 3, jitter: 0 });
}

describe.each([
  'not json',
  '',
  '{}',
  'null',
  '[]',
  '{"version":1,"attempts":"1","failures":{},"postponed":0}',
  '{"version":1,"attempts":1,"failures":{},"postponed":0,"verdict":{}}',
])('a row that holds %j', (json) => {
  test('puts only its own message in doubt, which is named and recovers', async () => {
    const { dead, finished, logged, of } = await withDamage(json, (id) => [id]);

    expect({ dead, finished, runs: of('a1').runs }).toEqual({ dead: ['a1'], finished: ['b1', 'b2', 'a2'], runs: 3 });
    expect(logged('warning')).toMatchObject([{ messageId: of('b1').id }]);
  });

  test('is no instruction and no outage', async () => {
    const ids = (id) => [`instruction#${id}`, 'outage#simulated.fifo'];
    const { dead, finished, of } = await withDamage(json, ids);
    expect({ dead, finished, runs: of('a1').runs }).toEqual({ dead: ['a1'], finished: ['b1', 'b2', 'a2'], runs: 3 });
  });
});
