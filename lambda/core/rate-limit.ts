// The setting `maxRunsPerSecond`, and the port through which invocations share it. `store/slots.ts` enforces it.

import { isNumber } from './checks.js';
import type { Deadline } from './deadline.js';
import { counted, roughly } from './text.js';

/** The one variable that sets the limit. Without it there is none. */
export const RATE_VARIABLE = 'UNJAM_MAX_RUNS_PER_SECOND';

/**
 * Below the lowest rate, a backlog would spend too many of its receives on waiting. Above the highest, the bookings would
 * near the 1,000 writes a second that DynamoDB allows for one row.
 */
export const RATES = { lowest: 0.05, highest: 200 } as const;
export const RATES_IN_WORDS = `a number from ${RATES.lowest} to ${RATES.highest}`;

export const isRate = (value: unknown): value is number => isNumber(value, RATES.lowest, RATES.highest);

export function rateIn(environment: Readonly<Record<string, string | undefined>>): number | undefined {
  const text = environment[RATE_VARIABLE];
  if (!text) return undefined;
  if (isRate(Number(text))) return Number(text);
  throw new Error(`${RATE_VARIABLE} is ${JSON.stringify(text)}. Set it to ${RATES_IN_WORDS}, or leave it out.`);
}

/** Slots are given in the first half of the time for work, so that a run always has the other half. */
export const lastSlotOf = ({ startedAt, workUntil }: Deadline): number => (startedAt + workUntil) / 2;

/** `0.5 runs a second`, and with a backlog of 600, `0.5 runs a second, so 600 runs take 20 minutes`. */
export function describeRate(runsPerSecond: number, backlog = 0): string {
  const seconds = backlog / runsPerSecond;
  const rate = `${counted(runsPerSecond, 'run')} a second`;
  return seconds < 60 ? rate : `${rate}, so ${counted(backlog, 'run')} take ${roughly(seconds)}`;
}

/**
 * One number that all invocations share: the time of the next free slot, in epoch milliseconds. Each call is one
 * conditional write, and makes one try. The number only grows, so a repeat can waste a slot but never share one.
 */
export interface SlotRow {
  /** Books the slot at `now`, if the next free one is in the past. The next is then `gapMs` later. */
  bookNow(now: number, gapMs: number, signal: AbortSignal): Promise<number | undefined>;
  /** Books the next free slot, if that is no later than `latest`. The next is then `gapMs` later. */
  bookNext(latest: number, gapMs: number, signal: AbortSignal): Promise<number | undefined>;
}
