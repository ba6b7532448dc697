import { retryLeftovers } from '../core/back-off.js';
import type { Clock } from '../core/clock.js';
import type { Delivery } from '../core/delivery.js';
import type { Platform, Refused, Services } from '../core/platform.js';
import type { Reporter } from '../telemetry/reporter.js';

const MAX_TRIES = 7;
const FIRST_PATIENCE_MS = 1_000;
const LEAST_PATIENCE_MS = 250;

/** One try for some messages. A batch call answers with the entries that it refused. */
type Call = (services: Services, asked: readonly Delivery[], signal: AbortSignal) => Promise<Refused | undefined>;

/**
 * One invocation's calls to AWS. They are repeated here and not by the SDK, whose retries know nothing of the deadline,
 * of a call that hangs, or of entries refused under HTTP 200.
 */
export class Calls {
  /** Some call needed a second try, which took time from the user's function. */
  hasRetried = false;

  constructor(
    readonly platform: Platform,
    readonly report: Reporter,
  ) {}

  /** Never rejects. Returns the messages for which the call may not have taken effect, and logs "could not `what`". */
  async retryUntil(until: number, what: string, all: readonly Delivery[], call: Call): Promise<readonly Delivery[]> {
    const { clock, random } = this.platform;
    let cause: unknown = 'no time was left for the call';
    const left = await retryLeftovers(
      all,
      { clock, random, until, maxTries: MAX_TRIES },
      async (items, earlierTries) => {
        try {
          const services = await this.platform.connect();
          const leftMs = until - clock.now();
          if (leftMs <= 0) return items;
          // A try gets 1 s, then 2 s, then 4 s, but leaves half of the time for the next, down to a quarter of a second.
          const patienceMs = Math.min(FIRST_PATIENCE_MS * 2 ** earlierTries, Math.max(leftMs / 2, LEAST_PATIENCE_MS));
          const refused = await within(clock, Math.min(patienceMs, leftMs), (signal) => call(services, items, signal));
          cause = refused?.values().next().value;
          return items.filter((_, index) => refused?.has(index));
        } catch (error) {
          cause = error;
          return items;
        }
      },
    );
    this.hasRetried ||= left.tries > 1;
    if (left.items[0]) this.report.awsFault(what, left.items[0], cause);
    return left.items;
  }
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
