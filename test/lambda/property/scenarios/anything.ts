import fc from 'fast-check';
import { ENDLESS, FOREVER, THROWN } from '../facts.js';
import {
  awsOutage,
  commandsAt,
  MISHAPS,
  messagesOf,
  OPTIONS,
  oneOf,
  QUICK,
  ROOMY,
  rate,
  sometimes,
  withLimits,
} from './parts.js';

const SLOW = [...QUICK, 0.2, 0.4, 0.6];
const messages = oneOf(
  [THROWN, QUICK],
  [THROWN, SLOW],
  [[...THROWN, ...ENDLESS], SLOW],
  [[...THROWN, 'crash'], QUICK],
  [[...THROWN, ...ENDLESS, 'crash', 'refused'], SLOW],
).chain(([steps, shares]) => messagesOf(steps, shares));

const mayLandLate = ({ aws = 0 }) => (typeof aws === 'number' ? aws > 0 : aws.fault === 'land-late');

const settings = fc
  .record({
    ...ROOMY,
    timeoutSeconds: oneOf(4, 30, 30, 300),
    visibilityFactor: oneOf(1, 2, 6, 6),
    maxReceiveCount: sometimes(4, oneOf(1, 3, 12)),
    retentionSeconds: sometimes(4, oneOf(60, 900, 7_200)),
    untilSeconds: sometimes(8, oneOf(FOREVER)),
    oldHandlesWork: fc.boolean(),
    faults: fc.oneof(fc.constant({}), fc.record({ ...MISHAPS, aws: fc.oneof(rate(0.05, 0.3, 0.3), awsOutage()) })),
  })
  .map(({ visibilityFactor, oldHandlesWork, ...rest }) => ({
    ...rest,
    // If old handles work, no handler is safe from a call of its own that lands seconds after it was given up.
    oldHandlesWork: oldHandlesWork && !mayLandLate(rest.faults),
    visibilityTimeoutSeconds: rest.timeoutSeconds * visibilityFactor,
  }));

const outage = fc.record({
  step: oneOf('down', 'down', 'refused', 'stall', 'crash'),
  from: oneOf(0, 0, 1, 40),
  seconds: oneOf(60, 1_800, 1_800, 8_000),
});

const actions = ['retry', 'retry', 'mend', 'skip', 'skip', 'dismiss-outage'];

/** Any workload, policy, limit and fault together. Few of these meet the premise of a narrow guarantee. */
export const anything = fc
  .record({
    messages,
    options: fc.record(OPTIONS),
    settings,
    outage: sometimes(6, outage),
    commands: sometimes(3, commandsAt([0, 0, 30, 390, 900, 3_590], { actions })),
    /** The slow runs of one process compete for this. */
    shared: sometimes(3, oneOf('connection', 'memory')),
    /** For this long, a wrapper throws after the handler has returned. */
    wrapperFailsSeconds: sometimes(8, oneOf(1, 300, FOREVER)),
  })
  .map(withLimits);
