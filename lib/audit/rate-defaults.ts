// The defaults that follow from a rate limit. Their aim is that each message of a batch gets its slot. One that gets none
// is handed back, and takes its group behind the backlog. A busy group would then fall ever further behind the others.

import { isNumber } from '../../lambda/core/checks.js';
import { toDeadline } from '../../lambda/core/deadline.js';
import { isRate, lastSlotOf } from '../../lambda/core/rate-limit.js';
import { DEFAULTS } from './defaults.js';
import type { Facts } from './facts.js';
import { LAMBDA } from './ranges.js';

/** That has room for one slot at the lowest rate. Any longer, and the backstop would have to be under 1,000 receives. */
const LONGEST_TIMEOUT_SECONDS = 100;

/** Enough to reach the rate with runs of a second. Any more would only sleep. */
export function concurrencyForRate(runsPerSecond: number): number {
  return Math.max(Math.ceil(runsPerSecond), LAMBDA.minConcurrency);
}

/** The most invocations that the mapping makes at once, if that is known. */
export function invocationsOf({ maxConcurrency, maxPollers }: Facts): number | undefined {
  if (maxPollers) return maxPollers * LAMBDA.invocationsPerPoller;
  return maxConcurrency === null ? LAMBDA.uncappedConcurrency : maxConcurrency;
}

/** Invocations take turns. So behind a backlog, at a rate of 0.5, each of two gets a slot every 4 s. No limit gives 0. */
export function secondsPerSlot(runsPerSecond: number | undefined, maxConcurrency: number | undefined): number {
  if (!isRate(runsPerSecond)) return 0;
  const invocations = isNumber(maxConcurrency, 1) ? Number(maxConcurrency) : concurrencyForRate(runsPerSecond);
  return invocations / runsPerSecond;
}

/**
 * How many messages of one group are sure of a slot. Each waits for the run before it, and then for its slot. With enough
 * invocations for the rate, a run takes no longer than that wait. So at a slot every 4 s, they start by 4, 12 and 20 s.
 * With a timeout of 30 s, slots are given for 13.5 s, which is enough for two.
 */
export function slotsPerInvocation(perSlot: number, timeoutSeconds: number): number {
  const lastSlotSeconds = lastSlotOf(toDeadline(0, timeoutSeconds * 1000)) / 1000;
  return perSlot > 0 ? Math.floor((lastSlotSeconds + perSlot) / (2 * perSlot)) : Infinity;
}

/** Each message takes up to two waits, and slots are given for a little under half of the timeout. */
export const timeoutForSlots = (perSlot: number, slots: number): number => Math.ceil(5 * perSlot * slots);

/** For a full batch, as far as the queue's visibility timeout allows, if that is given. */
export function defaultTimeoutSeconds(perSlot: number, visibilitySeconds = Infinity): number {
  const wanted = Math.min(timeoutForSlots(perSlot, DEFAULTS.batchSize), LONGEST_TIMEOUT_SECONDS, visibilitySeconds);
  return Math.max(wanted, DEFAULTS.timeoutSeconds);
}

export function defaultBatchSize(perSlot: number, timeoutSeconds: number): number {
  const slots = slotsPerInvocation(perSlot, timeoutSeconds);
  return slots >= 1 ? Math.min(slots, DEFAULTS.batchSize) : 1;
}
