import type { QueueLimits } from '../../lambda/core/settings.js';
import { counted } from '../../lambda/core/text.js';
import { DEFAULT_ATTEMPTS } from '../../lambda/policy/backstop.js';
import { budgetFor } from '../../lambda/policy/budget.js';
import { floorSeconds, holdSeconds, SPARED_SECONDS } from '../../lambda/policy/waits.js';
import type { Facts } from './facts.js';

/** How long the queue's limits let the head of a full batch wait, once it has had the default attempts. */
export interface LongestWaits {
  readonly outageSeconds: number;
  readonly holdSeconds: number;
}

type Limits = QueueLimits & { readonly timeoutSeconds: number };

/** Unknown unless all the limits are. */
export function longestWaits(facts: Facts): LongestWaits | undefined {
  const { batchSize, maxReceiveCount, visibilityTimeoutSeconds, retentionSeconds, timeoutSeconds } = facts;
  if (!batchSize || !maxReceiveCount || !visibilityTimeoutSeconds || !retentionSeconds || !timeoutSeconds) return;
  const limits = { batchSize, maxReceiveCount, visibilityTimeoutSeconds, retentionSeconds, timeoutSeconds };
  return {
    outageSeconds: lastsFor(limits, (waited) => Math.max(SPARED_SECONDS, floorSeconds(waited))),
    holdSeconds: lastsFor(limits, () => holdIntervalSeconds(limits)),
  };
}

/** The time between the receives of a held message, which has spent some receives on its attempts. */
export function holdIntervalSeconds(limits: QueueLimits): number {
  return holdSeconds({ ...limits, maxReceiveCount: limits.maxReceiveCount - DEFAULT_ATTEMPTS });
}

/** Adds up one wait after another, for as long as the handler's own budget allows the next. */
function lastsFor(limits: Limits, waitAfter: (waitedSeconds: number) => number): number {
  let waited = 0;
  for (let receiveCount = DEFAULT_ATTEMPTS; ; receiveCount++) {
    const batch = Array.from({ length: limits.batchSize }, () => ({ receiveCount, sentAt: 0 }));
    const budget = budgetFor(batch, { ...limits, runs: DEFAULT_ATTEMPTS, now: waited * 1000 });
    if (budget.backstop !== 'plenty' || budget.retention !== 'plenty') return waited;
    waited += Math.min(waitAfter(waited), budget.longestWaitSeconds);
  }
}

export function describeWaits({ outageSeconds, holdSeconds }: LongestWaits): string {
  if (outageSeconds === 0) return 'A full batch has no room to wait through an outage or a hold.';
  return `A full batch can wait ${roughly(outageSeconds)} through an outage, and ${roughly(holdSeconds)} in a hold.`;
}

const UNITS = Object.entries({ day: 86_400, hour: 3_600, minute: 60 });

/** Rounded down, in the largest unit of which there are at least two: 47 hours, but 2 days. */
function roughly(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? ['second', 1];
  return counted(Math.floor(seconds / size), unit);
}
