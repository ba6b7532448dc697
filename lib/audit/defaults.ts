import type { QueueLimits } from '../../lambda/core/settings.js';
import { SQS } from '../../lambda/core/sqs.js';
import { receivesNeeded } from '../../lambda/policy/backstop.js';

/** What `FifoConsumer` deploys, and so what local runs and the simulator assume. */
export const DEFAULTS = {
  batchSize: SQS.batchEntries,
  timeoutSeconds: 30,
  memoryMegabytes: 512,
  retentionSeconds: SQS.retentionSeconds,
} as const;

/** AWS advises six times the function's timeout, which leaves Lambda time to retry a throttled batch. */
export function defaultVisibilitySeconds(timeoutSeconds: number): number {
  return 6 * timeoutSeconds;
}

/** Receives for `RetryLater` and `'unlimited'`, which must leave the followers theirs. */
const OPEN_ENDED_RECEIVES = 100;

/**
 * The largest backstop that fires within half the retention, but never too small for a batch's followers. Where that
 * leaves little for open-ended retries, it is raised as far as it still fires in time, or freely if it never could.
 */
export function defaultMaxReceiveCount(limits: Omit<QueueLimits, 'maxReceiveCount'>): number {
  const untilExpiry = limits.retentionSeconds / limits.visibilityTimeoutSeconds;
  const needed = receivesNeeded(limits.batchSize);
  const ample = needed + OPEN_ENDED_RECEIVES;
  if (needed >= untilExpiry) return ample;
  return Math.floor(
    Math.min(Math.max(needed, untilExpiry / 2, Math.min(ample, untilExpiry * 0.9)), SQS.maxReceiveCount),
  );
}
