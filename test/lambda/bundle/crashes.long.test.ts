import { eventsOf } from '../../../lib/local/scenario.js';
import { bodies, group, times } from '../../support/stories.js';
import { stage } from './stage.js';

const VISIBILITY_SECONDS = 30;
const SHARED = bodies([...group('a', 5), ...group('b', 3)]);
const NEIGHBOURS = SHARED.filter((name) => name !== 'a3');

test.concurrent.each([
  ['exit', 'crashed', 2],
  ['spin', 'crashed', 2],
  ['fill memory', 'crashed', 2],
  ['reject unhandled', 'crashed', 2],
  ['hang', 'timed-out', 1],
])(
  'a message told to %s, in the middle of a shared batch, is the only dead letter',
  async (act, reason, mostFinishes) => {
    const settings = { visibilityTimeoutSeconds: VISIBILITY_SECONDS, memoryMegabytes: 160 };
    const { dead, reasons, started, finished, events } = await stage(SHARED, { a3: { act } }, settings);

    expect({ dead, reasons }).toEqual({ dead: ['a3'], reasons: [reason] });
    expect([3, 4]).toContain(times(started, 'a3'));
    expect(started.lastIndexOf('a3')).toBeLessThan(started.indexOf('a4'));
    for (const name of NEIGHBOURS) expect([1, mostFinishes]).toContain(times(finished, name));
    expect(eventsOf(events, 'dead-letter')[0].at).toBeLessThan(2 * VISIBILITY_SECONDS);
  },
);
