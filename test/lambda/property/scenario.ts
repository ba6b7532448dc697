import fc from 'fast-check';
import { ENDLESS, FOREVER, isOpenEnded, LONGEST_RETENTION, neededReceives, THROWN } from './facts.js';

const attempts = fc.constantFrom(0, 1, 2, 3, 4, 2, 3, 'unlimited');
const waitSeconds = fc.constantFrom(0, 1, 7, 400, 'exponential', 'polynomial');
const rate = (...rates) => fc.constantFrom(0, 0, ...rates);

/** Gives a value in one scenario of `oneIn`, and `undefined` in the others. */
const sometimes = (oneIn, arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, arbitrary);

/** A message acts out `script`, one step a run, and repeats the last step. `share` is of the function's timeout. */
function message(steps, shares) {
  const troubled = fc.array(fc.constantFrom('ok', ...steps), { minLength: 1, maxLength: 5 });
  return fc.record({
    group: fc.integer({ min: 0, max: 3 }),
    script: fc.oneof({ arbitrary: fc.constant(['ok']), weight: 2 }, troubled),
    share: fc.constantFrom(...shares),
    gapSeconds: fc.constantFrom(0, 0, 0, 0, 0, 0, 2, 50),
    invalid: sometimes(20, fc.constant(steps.length > 0)),
  });
}

const QUICK = [0, 0.001];
const SLOW = [...QUICK, 0.2, 0.4, 0.6];
const messages = fc
  .constantFrom(
    [[], [0]],
    [THROWN, QUICK],
    [THROWN, SLOW],
    [[...THROWN, ...ENDLESS], SLOW],
    [[...THROWN, 'crash'], QUICK],
    [[...THROWN, ...ENDLESS, 'crash'], SLOW],
  )
  .chain(([steps, shares]) => fc.array(message(steps, shares), { minLength: 1, maxLength: 16, size: 'max' }));

const options = fc.record({
  batch: sometimes(3, fc.constant(true)),
  attempts,
  waitSeconds,
  flaky: fc.record({ attempts, waitSeconds }),
  whenExhausted: sometimes(3, fc.constant('hold')),
  outage: sometimes(2, fc.constantFrom('off', 'healthCheck')),
  concurrency: sometimes(2, fc.constantFrom(1, 2)),
  limitShare: sometimes(3, fc.constant(0.7)),
  checkpoint: sometimes(3, fc.constant(true)),
  hook: sometimes(3, fc.constantFrom('throw', 'hang')),
  schema: fc.boolean(),
});

/** For a while or for good, each AWS call that matches `calls` meets one fault. Retries ride out scattered ones. */
const awsOutage = fc.record({
  calls: fc.constantFrom('SendMessage', 'PutItem', 'GetItem', 'Item', 'Visibility', 'Message', '.'),
  fault: fc.constantFrom('fail', 'hang', 'lose-reply', 'land-late', 'fail-in-part'),
  from: fc.constantFrom(0, 0, 5, 60),
  seconds: fc.constantFrom(10, 100, 1_000, FOREVER),
});

const faults = fc.oneof(
  fc.constant({}),
  fc.record({
    crash: rate(0.3),
    throttle: rate(0.3),
    duplicate: rate(0.2),
    shortBatch: rate(0.5),
    coldStart: rate(0.5),
    aws: fc.oneof(rate(0.05, 0.3, 0.3), awsOutage),
  }),
);

const mayLandLate = ({ aws = 0 }) => (typeof aws === 'number' ? aws > 0 : aws.fault === 'land-late');

const settings = fc
  .record({
    batchSize: fc.constantFrom(1, 2, 5, 10, 10),
    timeoutSeconds: fc.constantFrom(4, 30, 30, 300),
    visibilityFactor: fc.constantFrom(1, 2, 6, 6),
    maxReceiveCount: sometimes(4, fc.constantFrom(1, 3, 12)),
    retentionSeconds: sometimes(4, fc.constantFrom(60, 900, 7_200)),
    maxConcurrency: fc.constantFrom(1, 5),
    untilSeconds: sometimes(8, fc.constant(FOREVER)),
    oldHandlesWork: fc.boolean(),
    seed: fc.integer({ min: 1, max: 1_000_000 }),
    faults,
  })
  .map(({ visibilityFactor, oldHandlesWork, ...rest }) => ({
    ...rest,
    // If old handles work, no handler is safe from a call of its own that lands seconds after it was given up.
    oldHandlesWork: oldHandlesWork && !mayLandLate(rest.faults),
    visibilityTimeoutSeconds: rest.timeoutSeconds * visibilityFactor,
  }));

/** For a while the dependency is down, and every run takes this step in place of its own. */
const outage = fc.record({
  step: fc.constantFrom('throw', 'throw', 'refused', 'stall', 'crash'),
  from: fc.constantFrom(0, 0, 1, 40),
  seconds: fc.constantFrom(60, 1_800, 1_800, 8_000),
});

/** Commands come near the start and the end of a wait, where the races are. Those of one moment overlap. */
const command = fc.record({
  action: fc.constantFrom('retry', 'retry', 'mend', 'skip', 'skip', 'dismiss-outage'),
  group: sometimes(2, fc.integer({ min: 0, max: 3 })),
  afterMs: fc.oneof(fc.nat(30), fc.nat(4_000), fc.nat(60_000)),
  confirmAfterSeconds: sometimes(3, fc.constantFrom(3, 40, 4_000)),
  killAfterCalls: sometimes(3, fc.integer({ min: 1, max: 5 })),
});
const moment = fc
  .tuple(fc.constantFrom(0, 0, 30, 390, 900, 3_590), fc.array(command, { minLength: 1, maxLength: 3 }))
  .map(([at, commands]) => commands.map(({ afterMs, ...rest }) => ({ ...rest, atSeconds: at + afterMs / 1000 })));
const commands = fc.array(moment, { minLength: 1, maxLength: 4 }).map((moments) => moments.flat());

/** Fills in the limits. Going through 1,000 receives is slow, so a scenario that may use them all gets fewer. */
function withLimits(scenario) {
  const { settings } = scenario;
  const maxReceiveCount = settings.maxReceiveCount ?? (isOpenEnded(scenario) ? neededReceives(scenario) + 30 : 1_000);
  const retentionSeconds = Math.max(
    settings.retentionSeconds ?? LONGEST_RETENTION,
    4 * settings.visibilityTimeoutSeconds,
  );
  return { ...scenario, settings: { ...settings, maxReceiveCount, retentionSeconds } };
}

export const scenarios = fc
  .record({
    messages,
    options,
    settings,
    outage: sometimes(5, outage),
    commands: sometimes(3, commands),
    /** The slow runs of one process compete for this. */
    shared: sometimes(3, fc.constantFrom('connection', 'memory')),
    /** For this long, a wrapper throws after the handler has returned. */
    wrapperFailsSeconds: sometimes(8, fc.constantFrom(1, 300, FOREVER)),
  })
  .map(withLimits);
