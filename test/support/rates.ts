/** The first stretch of T seconds in which `times`, in seconds, has more than rate x (T + 1) + 1 calls, as a sentence. */
export function stretchOverRate(times, rate) {
  const sorted = times.toSorted((a, b) => a - b);
  const lead = (index) => index - rate * sorted[index];
  let first = 0;
  for (const [last, at] of sorted.entries()) {
    if (lead(last) < lead(first)) first = last;
    const [calls, seconds] = [last - first + 1, at - sorted[first]];
    if (calls > rate * (seconds + 1) + 1 + 1e-6) return `${calls} calls in the ${seconds} s from ${sorted[first]} s`;
  }
}

/** How much of the rate the calls at `times` have used, from the start of the simulation to the last of them. */
export const shareOfRate = (times, rate) => (times.length - 1) / Math.max(...times) / rate;

/** At a low rate, these settings leave most of a batch without a slot. */
export const CRAMPED = { timeoutSeconds: 30, batchSize: 10 };
