import { type Clock, pause } from '../core/clock.js';
import type { Platform, Refused, Services } from '../core/platform.js';

const MAX_TRIES = 7;
const FIRST_PAUSE_MS = 20;
const FIRST_PATIENCE_MS = 1_000;
const LEAST_PATIENCE_MS = 250;

export type Call<Item> = (
  services: Services,
  items: readonly Item[],
  signal: AbortSignal,
) => Promise<Refused | undefined>;

/** The items for which the call may not have taken effect, and the last cause. */
interface Unconfirmed<Item> {
  readonly items: readonly Item[];
  readonly tries: number;
  readonly cause?: unknown;
}

/**
 * Repeats an AWS call for the items that it fails, until `until`. It stands in for the SDK's retries, which know
 * nothing of the deadline, of a call that hangs, or of entries refused under HTTP 200. It never rejects.
 */
export async function persist<Item>(
  platform: Platform,
  all: readonly Item[],
  until: number,
  call: Call<Item>,
): Promise<Unconfirmed<Item>> {
  const { clock } = platform;
  let items = all;
  let cause: unknown = 'no time was left for the call';

  let tries = 0;
  for (; tries < MAX_TRIES && items.length > 0; tries++) {
    const pauseMs = tries === 0 ? 0 : FIRST_PAUSE_MS * 2 ** (tries - 1) * (0.5 + platform.random() / 2);
    if (clock.now() + pauseMs >= until) break;
    if (pauseMs > 0) await pause(clock, pauseMs);
    try {
      const services = await platform.connect();
      const leftMs = until - clock.now();
      if (leftMs <= 0) break;
      const patienceMs = Math.min(FIRST_PATIENCE_MS * 2 ** tries, Math.max(leftMs / 2, LEAST_PATIENCE_MS), leftMs);
      const refused = await within(clock, patienceMs, (signal) => call(services, items, signal));
      items = items.filter((_, index) => refused?.has(index));
      cause = refused?.values().next().value;
    } catch (error) {
      cause = error;
    }
  }
  return { items, tries, cause };
}

function within<T>(clock: Clock, ms: number, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => {
      reject(new Error(`no reply in ${Math.round(ms)} ms`));
      controller.abort();
    });
    call(controller.signal).then(resolve, reject).finally(cancel);
  });
}
