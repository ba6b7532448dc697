import { type Check, isNumber, refuse } from '../../lambda/core/checks.js';

export const SECONDS: Check = [(value) => isNumber(value, 0), 'seconds, 0 or more'];

/** Refuses a time at which the simulation would not be running. */
export function checkTime(name: string, seconds: number, untilSeconds = Number.POSITIVE_INFINITY): void {
  if (!isNumber(seconds, 0, 1e9)) refuse(name, seconds, SECONDS[1]);
  if (seconds > untilSeconds) refuse(name, seconds, `no later than untilSeconds (${untilSeconds})`);
}
