import { backOffMs } from '../../lambda/core/back-off.js';
import { type Clock, pause } from '../../lambda/core/clock.js';
import { isAwsThrottle } from '../../lambda/errors/index.js';

/** The pauses between so many add up to about half a minute. */
export const MOST_THROTTLES = 15;

export const isThrottle = (error: unknown): boolean => isAwsThrottle((error as Error | undefined)?.name ?? '');

/** Repeats a call for as long as AWS throttles it. The SDK itself gives up within a second. */
export async function unthrottled<T>(clock: Clock, call: () => Promise<T>): Promise<T> {
  for (let throttles = 1; ; throttles++) {
    try {
      return await call();
    } catch (error) {
      if (!isThrottle(error) || throttles > MOST_THROTTLES) throw error;
      await pause(clock, backOffMs(throttles));
    }
  }
}
