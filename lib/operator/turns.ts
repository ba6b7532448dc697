import { type Clock, pause } from '../../lambda/core/clock.js';

/** How the work on many groups shares the network and the rate. */
export interface Turns {
  /** Resolves when the rate allows another wake. */
  mayWake(): Promise<void>;
  /** Runs `calls` when there is room. */
  take<T>(calls: () => Promise<T>): Promise<T>;
}

/** A function whose calls resolve no faster than `perSecond`. */
export function pacer(clock: Clock, perSecond = Number.POSITIVE_INFINITY): () => Promise<void> {
  let nextAt = 0;
  return async () => {
    const now = clock.now();
    const at = Math.max(now, nextAt);
    nextAt = at + 1000 / perSecond;
    if (at > now) await pause(clock, at - now);
  };
}

/** Runs at most so many at once, in the order in which they came. */
export function limiter(most: number): Turns['take'] {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (calls) => {
    if (running < most) running++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await calls();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}
