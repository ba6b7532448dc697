// Scenarios in which a message is held, and then everything that can take it from the queue has its turn.
import fc from 'fast-check';
import { HOUR } from '../../../support/outages.js';
import { FOREVER } from '../facts.js';
import {
  awsOutage,
  commandsAt,
  dealt,
  MISHAPS,
  messagesOf,
  OPTIONS,
  oneOf,
  QUICK,
  ROOMY,
  rate,
  sometimes,
} from './parts.js';

const STEPS = ['throw', 'throw', 'throw', 'gap', 'gap', 'gap', 'reject', 'discard', 'later', 'crash', 'stall'];
const attempts = oneOf(1, 2, 2, 3);

const options = fc.record({
  ...OPTIONS,
  attempts,
  // A rule of many attempts that never matches.
  flaky: fc.record({ attempts: oneOf(2, 95), waitSeconds: oneOf(1) }),
  whenExhausted: oneOf('hold', 'hold', undefined),
  holdOn: oneOf(true),
  maxAgeSeconds: sometimes(10, oneOf(60)),
});

/** Times are shares of the retention period, so that they fall before, near and after a hold's end. */
function withRetention(retentionSeconds) {
  const times = (...shares) => shares.map((share) => Math.round(share * retentionSeconds));
  const stretch = fc.record({ from: oneOf(...times(0.05, 0.5, 0.7)), seconds: oneOf(...times(0.1, 0.6, 1.2)) });
  const first = { group: 0, share: 0.001, atSeconds: 0 };
  const held = oneOf(['gap'], ['gap', 'ok'], ['gap', 'reject'], ['throw'], ['throw', 'throw', 'ok']);
  const later = messagesOf(STEPS, QUICK, { groups: 2, most: 7, gaps: [0, 0, 0, 0, 50, ...times(0.2, 0.6, 1.1)] });
  const aws = fc.oneof(rate(0.1, 0.3), awsOutage(times(0, 0, 0.05, 0.7), [10, ...times(0.1, 0.6, 1.2)]));
  return fc.record({
    messages: fc.tuple(held, later).map(([script, rest]) => [{ ...first, script }, ...rest]),
    options,
    settings: fc.record({
      ...ROOMY,
      retentionSeconds: oneOf(retentionSeconds),
      maxReceiveCount: oneOf(3, 12, 60, 200, 200, 400),
      untilSeconds: oneOf(FOREVER),
      faults: fc.oneof(oneOf({}), fc.record({ ...MISHAPS, aws })),
    }),
    /** The handler is kept from its queue, or the queue is emptied under it. */
    neglect: fc.oneof(
      { arbitrary: oneOf(undefined), weight: 2 },
      fc.record({ pause: stretch }),
      fc.record({ cannotStart: stretch }),
      fc.record({ purgeAt: oneOf(20, ...times(0.05, 0.5)) }),
    ),
    commands: sometimes(
      2,
      commandsAt(times(0.05, 0.5, 0.75, 0.9, 1.3, 2), { actions: ['retry', 'retry', 'mend', 'skip'], groups: 1 }),
    ),
  });
}

export const holds = oneOf(4 * HOUR, 24 * HOUR, 96 * HOUR).chain(withRetention);

/** By then a hold that began at once is over, however it ended. So the operator's retry finds a closed group. */
export const closedGroups = fc.tuple(withRetention(4 * HOUR), oneOf('retry', 'mend')).map(([scenario, action]) => ({
  ...scenario,
  commands: [...(scenario.commands ?? []), { action, group: 0, atSeconds: 5 * HOUR }],
}));

/** Messages succeed just before the held one, and the response that acknowledges them is lost. */
export const redeliveries = fc.tuple(withRetention(4 * HOUR), oneOf(1, 2)).map(([scenario, count]) => ({
  ...scenario,
  messages: [...dealt({ count, groups: 1 }), ...scenario.messages],
  settings: { ...scenario.settings, faults: { ...scenario.settings.faults, duplicate: 0.5 } },
}));
