// The defaults that follow from a rate limit. Their aim is that each message of a batch gets its slot. One that gets none
// is handed back, and takes its group behind the backlog. A busy group would then fall ever further behind the others.

import { isNumber } from '../../lambda/core/checks.js';
import { toDeadline } from '../../lambda/core/deadline.js';
import { isRate, lastSlotOf } from '../../lambda/core/rate-limit.js';
import { DEFAULTS } from './defaults.js';
import { LAMBDA } from './ranges.js';

/** That has room for one slot at the lowest rate. Any longer, and the backstop would have to be under 1,000 receives. */
const LONGEST_TIMEOUT_SECONDS = 100;

/** Enough to reach the rate with runs of a second. Any more would only sleep. */
export function concurrencyForRate(runsPerSecond: number): number {
  return Math.max(Math.ceil(runsPerSecond), LAMBDA.minConcurrency);
}

/** Invocations take turns. So behind a backlog, at a rate of 0.5, each of two gets a slot every 4 s. No limit gives 0. */
export function secondsPerSlot(runsPerSecond: number | undefined, maxConcurrency: number | undefined): number {
  if (!isRate(runsPerSecond)) return 0;
  const invocations = isNumber(maxConcurrency, 1) ? Number(maxConcurrency) : concurrencyForRate(runsPerSecond);
  return invocations / runsPerSecond;
}

/** With a timeout of 30 s, slots are given for 13.5 s. At one every 4 s, an invocation is sure of three. */
export function slotsPerInvocation(perSlot: number, timeoutSeconds: number): number {
  return perSlot > 0 ? Math.floor(lastSlotOf(toDeadline(0, timeoutSeconds * 1000)) / 1000 / perSlot) : Infinity;
}

/** Slots are given for a little under half of the timeout. So ten of them, at one every 4 s, call for 100 s. */
export function defaultTimeoutSeconds(perSlot: number): number {
  const needed = Math.ceil(2.5 * DEFAULTS.batchSize * perSlot);
  return Math.min(Math.max(needed, DEFAULTS.timeoutSeconds), LONGEST_TIMEOUT_SECONDS);
}

export function defaultBatchSize(perSlot: number, timeoutSeconds: number): number {
  const slots = slotsPerInvocation(perSlot, timeoutSeconds);
  return slots >= 1 ? Math.min(slots, DEFAULTS.batchSize) : 1;
}
