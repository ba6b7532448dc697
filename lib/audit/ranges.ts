import { SQS } from '../../lambda/core/sqs.js';
import type { Facts, Rules } from './facts.js';

/** Lambda's quotas for a function and for a mapping's maximum concurrency. */
export const LAMBDA = { timeoutSeconds: 900, minConcurrency: 2, maxConcurrency: 1_000 } as const;

function range(name: string, fact: keyof Facts, min: number, max: number, unit = ''): Rules[string] {
  return (facts) => {
    const value = facts[fact];
    if (value === undefined || value === null) return;
    if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return;
    const found = typeof value === 'number' ? `${value}${unit}` : JSON.stringify(value);
    return {
      severity: 'error',
      problem: `${name} is ${found}, which AWS refuses for a FIFO queue's consumer.`,
      fix: `Set it to a whole number from ${min} to ${max}${unit}.`,
    };
  };
}

/** Values that AWS would refuse at deploy time. */
export const RANGE_RULES: Rules = {
  'batch-size-range': range('batchSize', 'batchSize', 1, SQS.batchEntries),
  'timeout-range': range('timeout', 'timeoutSeconds', 1, LAMBDA.timeoutSeconds, ' s'),
  'visibility-range': range('visibilityTimeout', 'visibilityTimeoutSeconds', 0, SQS.visibilitySeconds, ' s'),
  'retention-range': range('retentionPeriod', 'retentionSeconds', SQS.minRetentionSeconds, SQS.retentionSeconds, ' s'),
  'max-receive-count-range': range('maxReceiveCount', 'maxReceiveCount', 1, SQS.maxReceiveCount),
  'max-concurrency-range': range('maxConcurrency', 'maxConcurrency', LAMBDA.minConcurrency, LAMBDA.maxConcurrency),
};
