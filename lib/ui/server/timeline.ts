import type { DeadLetter } from '../../operator/index.js';

const MINUTE_MS = 60_000;
const BARS = 48;
/** 48 bars of the longest step cover the 15 days for which the ledger lists a letter. */
const STEPS_MS = [1, 5, 15, 30, 60, 180, 360, 720].map((minutes) => minutes * MINUTE_MS);

/** Dead letters in equal steps of time, of which the last holds the present. */
export interface Timeline {
  /** Epoch milliseconds. */
  readonly start: number;
  readonly stepMs: number;
  readonly bars: number;
  /** For each cause, its letters in each step. */
  readonly series: readonly { readonly cause: string; readonly counts: readonly number[] }[];
}

/** Takes the shortest step that reaches back to the oldest letter. Steps begin at round times on the local clock. */
export function toTimeline(letters: readonly Pick<DeadLetter, 'at' | 'cause'>[], now: number): Timeline {
  const oldest = letters.reduce((earliest, { at }) => Math.min(earliest, Date.parse(at)), now);
  const stepMs = STEPS_MS.find((step) => now - oldest <= (BARS - 1) * step) ?? Math.max(...STEPS_MS);
  const localNow = now - new Date(now).getTimezoneOffset() * MINUTE_MS;
  const start = now - (localNow % stepMs) - (BARS - 1) * stepMs;

  const byCause = new Map<string, number[]>();
  for (const { at, cause } of letters) {
    const counts = byCause.get(cause) ?? new Array<number>(BARS).fill(0);
    // The handler's clock can be ahead of this machine's.
    const bar = Math.min(Math.max(Math.floor((Date.parse(at) - start) / stepMs), 0), BARS - 1);
    counts[bar] = (counts[bar] ?? 0) + 1;
    byCause.set(cause, counts);
  }
  return { start, stepMs, bars: BARS, series: [...byCause].map(([cause, counts]) => ({ cause, counts })) };
}
