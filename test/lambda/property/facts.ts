// What can be said of a scenario before it runs. The guarantees promise more for some scenarios than for others.

export const FOREVER = Number.POSITIVE_INFINITY;
export const LONGEST_RETENTION = 1_209_600;

/** What a run can do. `stall` outlasts every limit but heeds its signal; `overstay` ignores it and finishes late. */
export const THROWN = ['throw', 'flaky', 'discard', 'reject', 'gap', 'later'];
export const ENDLESS = ['stall', 'hang', 'overstay'];

export const uses = ({ messages, outage }, step) =>
  outage?.step === step || messages.some(({ script }) => script.includes(step));

export const isInvalid = ({ messages, options }, index) => Boolean(options.schema && messages[index].invalid);
export const isSound = (scenario, index) =>
  !isInvalid(scenario, index) && scenario.messages[index].script.every((step) => step === 'ok');
export const isHealthy = (scenario) => scenario.messages.every((_, index) => isSound(scenario, index));

/** The most runs that one message can be charged for, with 'unlimited' read as the default of 5. */
export const allowedRuns = ({ attempts, flaky }) =>
  [attempts, flaky.attempts].reduce((sum, one) => sum + (one === 'unlimited' ? 5 : Math.max(one, 1)) - 1, 1);

/** The receives that let a whole batch fail to the end. */
export const neededReceives = ({ options, settings }) => settings.batchSize * (allowedRuns(options) + 1);

/** A message of this age might not come back in time, if the backlog is half as long again as all its life so far. */
export const isNearRetention = ({ retentionSeconds, timeoutSeconds }, ageSeconds) =>
  ageSeconds + timeoutSeconds > retentionSeconds * 0.4;

export const neverHeals = ({ settings, wrapperFailsSeconds }) =>
  [settings.faults.aws?.seconds, wrapperFailsSeconds].includes(FOREVER);

export const isUnlimited = ({ attempts, flaky }) => [attempts, flaky.attempts].includes('unlimited');

export const hasHoldRule = (scenario) => scenario.options.holdOn || uses(scenario, 'gap');
export const canHold = (scenario) => scenario.options.whenExhausted === 'hold' || hasHoldRule(scenario);
/** For a while, a handler that cannot hold is deployed. */
export const areHoldsOffAt = ({ holdsOff }, seconds) =>
  seconds >= holdsOff?.from && seconds < holdsOff.from + holdsOff.seconds;
export const mayHold = (scenario) => scenario.options.whenExhausted === 'hold' || uses(scenario, 'gap');

/** Something in it may go on until a limit of the queue ends it. */
export const isOpenEnded = (scenario) =>
  isUnlimited(scenario.options) ||
  scenario.messages.some(({ script }) => script.at(-1) === 'later') ||
  (mayHold(scenario) && scenario.settings.untilSeconds === FOREVER) ||
  neverHeals(scenario);

/** Failures may be taken for an outage, and cost nothing. Short of a real one or a sign, that takes ten, or three in two groups. */
export function mayBeSpared(scenario) {
  const { messages, options, outage } = scenario;
  if (options.outage === 'off') return false;
  if (outage || options.outage === 'brokenCheck' || (!options.outage && uses(scenario, 'refused'))) return true;
  const troubled = messages.filter(({ share }, index) => !isSound(scenario, index) || share > 0.01);
  return troubled.length >= (new Set(troubled.map(({ group }) => group)).size > 1 ? 3 : 10);
}

/** The process always answers, or says goodbye, and all that it writes is kept. */
export function isOrderly(scenario) {
  const { crash, duplicate, aws } = scenario.settings.faults;
  const dies = crash || uses(scenario, 'crash') || scenario.shared === 'memory';
  return !dies && !duplicate && !aws && !scenario.wrapperFailsSeconds && !scenario.neglect;
}

/** No run is cut short either, so each one counts. */
export function isCalm(scenario) {
  const isQuick = scenario.messages.every(({ share }) => share < 0.01) && !ENDLESS.some((one) => uses(scenario, one));
  return isOrderly(scenario) && scenario.options.hook !== 'hang' && isQuick;
}

/** The queue's limits are as the construct advises, and whatever goes down comes back. */
export function hasRoom(scenario) {
  const { maxReceiveCount, retentionSeconds, faults } = scenario.settings;
  if (retentionSeconds < LONGEST_RETENTION || neverHeals(scenario) || scenario.neglect) return false;
  if (maxReceiveCount === 1_000) return true;
  // A wait for a slot spends receives too.
  if (scenario.settings.maxRunsPerSecond) return false;
  return maxReceiveCount > neededReceives(scenario) && isOrderly(scenario) && !faults.throttle;
}
