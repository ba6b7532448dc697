import type { QueueLimits } from '../../lambda/core/settings.js';
import { DEFAULTS, defaultMaxReceiveCount, defaultVisibilitySeconds } from '../audit/defaults.js';
import { audit } from '../audit/index.js';
import { concurrencyForRate, defaultBatchSize, defaultTimeoutSeconds, secondsPerSlot } from '../audit/rate-defaults.js';

/** Each defaults to what `FifoConsumer` deploys. */
export interface StackSettings extends QueueLimits {
  readonly timeoutSeconds: number;
  readonly memoryMegabytes: number;
  /** The most invocations that run at once. Without a rate limit the default is 5, which is what Lambda starts with. */
  readonly maxConcurrency: number;
  /** The most calls of the function in a second. By default there is no limit. */
  readonly maxRunsPerSecond?: number;
}

/** Fills in the defaults, and refuses what would fail synth. */
export function toStackSettings(given: Partial<StackSettings>): StackSettings {
  const perSlot = secondsPerSlot(given.maxRunsPerSecond, given.maxConcurrency);
  const {
    timeoutSeconds = defaultTimeoutSeconds(perSlot, given.visibilityTimeoutSeconds),
    batchSize = defaultBatchSize(perSlot, timeoutSeconds),
    visibilityTimeoutSeconds = defaultVisibilitySeconds(timeoutSeconds),
    retentionSeconds = DEFAULTS.retentionSeconds,
    maxReceiveCount = defaultMaxReceiveCount({ batchSize, visibilityTimeoutSeconds, retentionSeconds }),
    memoryMegabytes = DEFAULTS.memoryMegabytes,
    maxRunsPerSecond,
    maxConcurrency = maxRunsPerSecond ? concurrencyForRate(maxRunsPerSecond) : 5,
  } = given;
  const limits = { batchSize, timeoutSeconds, visibilityTimeoutSeconds, retentionSeconds, maxReceiveCount };
  const error = audit({ ...limits, maxRunsPerSecond, usesFifoHandler: true }).find(
    ({ severity }) => severity === 'error',
  );
  if (error) throw new RangeError(`${error.problem} ${error.fix}`);
  return { ...limits, memoryMegabytes, maxConcurrency, maxRunsPerSecond };
}
