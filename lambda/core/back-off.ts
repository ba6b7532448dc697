import { type Clock, pause } from './clock.js';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 5_000;

/**
 * The pause after AWS has failed a call so many times in a row. It doubles each time, and `random`, from 0 to 1, takes
 * up to half off, so that callers do not return in step: 5 to 10 ms after one failure, 40 to 80 ms after four.
 */
export function backOffMs(failures: number, random: number = Math.random()): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS) * (0.5 + random / 2);
}

interface RetryLimits {
  readonly clock: Clock;
  readonly maxTries: number;
  /** No try starts at or after this time. */
  readonly until?: number;
  readonly random?: () => number;
}

/**
 * SQS and DynamoDB can fail some entries of a batch in a reply that says 200, which the SDK does not retry. This calls
 * `tryOnce` again with the items that it returns, first after 10 to 20 ms, and returns those that are left at the end.
 */
export async function retryLeftovers<Item>(
  all: readonly Item[],
  { clock, maxTries, until = Infinity, random = Math.random }: RetryLimits,
  tryOnce: (items: readonly Item[], earlierTries: number) => Promise<readonly Item[]>,
): Promise<{ items: readonly Item[]; tries: number }> {
  let [items, tries] = [all, 0];
  while (tries < maxTries && items.length > 0) {
    const pauseMs = tries === 0 ? 0 : backOffMs(tries + 1, random());
    if (clock.now() + pauseMs >= until) break;
    if (pauseMs > 0) await pause(clock, pauseMs);
    items = await tryOnce(items, tries++);
  }
  return { items, tries };
}
