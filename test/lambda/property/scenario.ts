import fc from 'fast-check';

/** What a run can do. `stall` outlasts every limit but heeds its signal; `overstay` ignores it and finishes late. */
export const THROWN = ['throw', 'flaky', 'discard', 'reject', 'later'];
const ENDLESS = ['stall', 'hang', 'overstay'];

const attempts = fc.constantFrom(0, 1, 2, 3, 4, 2, 3, 'unlimited');
const waitSeconds = fc.constantFrom(0, 1, 7, 400, 'exponential', 'polynomial');
const rate = (...rates) => fc.constantFrom(0, 0, ...rates);

/** A message acts out `script`, one step a run, and repeats the last step. `share` is of the function's timeout. */
function message(steps, shares) {
  const step = fc.constantFrom('ok', ...steps);
  const troubled = fc.array(step, { minLength: 1, maxLength: 5 });
  return fc.record({
    group: fc.integer({ min: 0, max: 3 }),
    script: fc.oneof({ arbitrary: fc.constant(['ok']), weight: 2 }, { arbitrary: troubled, weight: 1 }),
    share: fc.constantFrom(...shares),
    gapSeconds: fc.constantFrom(0, 0, 0, 0, 0, 0, 2, 50),
    invalid: fc.nat(steps.length > 0 ? 20 : 0).map((number) => number === 10),
  });
}

const messages = fc
  .constantFrom(
    [[], [0]],
    [THROWN, [0, 0.001]],
    [THROWN, [0, 0.001, 0.2, 0.4, 0.6]],
    [
      [...THROWN, ...ENDLESS],
      [0, 0.001, 0.2, 0.4, 0.6],
    ],
    [
      [...THROWN, 'crash'],
      [0, 0.001],
    ],
    [
      [...THROWN, ...ENDLESS, 'crash'],
      [0, 0.001, 0.2, 0.4, 0.6],
    ],
  )
  .chain(([steps, shares]) => fc.array(message(steps, shares), { minLength: 1, maxLength: 16, size: 'max' }));

const options = fc.record({
  attempts,
  waitSeconds,
  flaky: fc.record({ attempts, waitSeconds }),
  concurrency: fc.constantFrom(undefined, undefined, 1, 2),
  limitShare: fc.constantFrom(undefined, undefined, 0.7),
  checkpoint: fc.constantFrom(false, false, true),
  hook: fc.constantFrom(undefined, undefined, undefined, 'throw', 'hang'),
  schema: fc.boolean(),
});

/** For a while or for good, every call whose name matches `calls` meets the same fault. Retries alone ride out scattered ones. */
const outage = fc.record({
  calls: fc.constantFrom('SendMessage', 'PutItem', 'GetItem', 'Item', 'Visibility', 'Message', '.'),
  fault: fc.constantFrom('fail', 'hang', 'lose-reply', 'land-late', 'fail-in-part'),
  from: fc.constantFrom(0, 0, 5, 60),
  seconds: fc.constantFrom(10, 100, 1_000, Number.POSITIVE_INFINITY),
});

const faults = fc.oneof(
  fc.constant({}),
  fc.record({
    crash: rate(0.3),
    throttle: rate(0.3),
    duplicate: rate(0.2),
    shortBatch: rate(0.5),
    aws: fc.oneof(rate(0.05, 0.3, 0.3), outage),
  }),
);

const settings = fc
  .record({
    batchSize: fc.constantFrom(1, 2, 5, 10, 10),
    timeoutSeconds: fc.constantFrom(4, 30, 30, 300),
    visibilityFactor: fc.constantFrom(1, 2, 6, 6),
    maxReceiveCount: fc.constantFrom(undefined, undefined, undefined, undefined, 1, 3, 12),
    retentionSeconds: fc.constantFrom(undefined, undefined, undefined, undefined, 60, 900, 7_200),
    maxConcurrency: fc.constantFrom(1, 5),
    seed: fc.integer({ min: 1, max: 1_000_000 }),
    faults,
  })
  .map(({ visibilityFactor, ...rest }) => ({
    ...rest,
    visibilityTimeoutSeconds: rest.timeoutSeconds * visibilityFactor,
  }));

/** The most runs that one message can be charged for, with 'unlimited' read as the default of 5. */
export const allowedRuns = ({ attempts, flaky }) =>
  [attempts, flaky.attempts].reduce((sum, one) => sum + (one === 'unlimited' ? 5 : Math.max(one, 1)) - 1, 1);

/** The receives that let a whole batch fail to the end. */
export const neededReceives = ({ options, settings }) => settings.batchSize * (allowedRuns(options) + 1);

/** Something in it may go on until a limit of the queue ends it. */
export const isOpenEnded = ({ messages, options, settings }) =>
  [options.attempts, options.flaky.attempts].includes('unlimited') ||
  messages.some(({ script }) => script.at(-1) === 'later') ||
  settings.faults.aws?.seconds === Number.POSITIVE_INFINITY;

/** Fills in the limits. Going through 1,000 receives is slow, so a scenario that will use them all gets fewer. */
function withLimits(scenario) {
  const { settings } = scenario;
  const maxReceiveCount = settings.maxReceiveCount ?? (isOpenEnded(scenario) ? neededReceives(scenario) + 30 : 1_000);
  const retentionSeconds = Math.max(settings.retentionSeconds ?? 1_209_600, 4 * settings.visibilityTimeoutSeconds);
  return { ...scenario, settings: { ...settings, maxReceiveCount, retentionSeconds } };
}

export const scenarios = fc.record({ messages, options, settings }).map(withLimits);
