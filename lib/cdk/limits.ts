import { Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { isRate } from '../../lambda/core/rate-limit.js';
import type { QueueLimits } from '../../lambda/core/settings.js';
import { SQS } from '../../lambda/core/sqs.js';
import { describeShortHold, LENGTHEN_HOLDS } from '../../lambda/policy/limit-warnings.js';
import { DEFAULTS, defaultMaxReceiveCount, defaultVisibilitySeconds } from '../audit/defaults.js';
import { audit } from '../audit/index.js';
import { describeWaits, isHoldShort, longestWaits } from '../audit/longest-waits.js';
import { LAMBDA } from '../audit/ranges.js';
import {
  concurrencyForRate,
  defaultBatchSize,
  defaultTimeoutSeconds,
  invocationsOf,
  secondsPerSlot,
} from '../audit/rate-defaults.js';
import { type GivenQueue, maxMessageBytesOf } from './existing-queues.js';
import type { FifoConsumerProps } from './props.js';
import { inform, refuse, warn } from './report.js';
import { known, secondsOf } from './values.js';

/** Any of these may be a token. */
export interface Limits extends QueueLimits {
  readonly timeoutSeconds: number;
  readonly maxConcurrency: number | undefined;
}

/** In place of a token. The visibility timeout derived from it, 90 minutes, is longer than any timeout. */
const ASSUMED_TIMEOUT_SECONDS = 900;

/** Pollers ignore reserved concurrency, so unless the mapping has the same limit, it is throttled. */
function defaultMaxConcurrency(reserved: number | undefined, rate: number | undefined): number | undefined {
  const wanted = Math.min(
    reserved !== undefined && reserved >= LAMBDA.minConcurrency ? reserved : Infinity,
    isRate(rate) ? concurrencyForRate(rate) : Infinity,
  );
  return wanted <= LAMBDA.maxConcurrency ? wanted : undefined;
}

/** Any of these may be a token. */
export interface FunctionSettings {
  readonly timeoutSeconds: number;
  readonly memoryMegabytes: number;
  readonly reservedConcurrency?: number;
}

const maxPollersOf = ({ provisionedPollerConfig: pollers }: FifoConsumerProps): number | undefined =>
  pollers && known(pollers.maximumPollers ?? LAMBDA.defaultMaxPollers);

function secondsPerSlotOf(props: FifoConsumerProps): number {
  const maxConcurrency = known(props.maxConcurrency) ?? undefined;
  const invocations = invocationsOf({ maxConcurrency, maxPollers: maxPollersOf(props) });
  return secondsPerSlot(known(props.maxRunsPerSecond), invocations);
}

function settingsOfNewFunction(scope: Construct, props: FifoConsumerProps, queue: GivenQueue): FunctionSettings {
  const derivedTimeout = defaultTimeoutSeconds(secondsPerSlotOf(props), known(queue.visibilityTimeoutSeconds));
  return {
    timeoutSeconds: secondsOf(scope, props, 'timeout') ?? derivedTimeout,
    memoryMegabytes: props.memorySize ?? DEFAULTS.memoryMegabytes,
    reservedConcurrency: props.reservedConcurrentExecutions,
  };
}

/** A default that depends on a token takes the value that is safe whatever the token turns out to be. */
function withDefaults(props: FifoConsumerProps, queue: GivenQueue, fn: FunctionSettings): Limits {
  const { timeoutSeconds } = fn;
  const { batchSize = defaultBatchSize(secondsPerSlotOf(props), known(timeoutSeconds) ?? DEFAULTS.timeoutSeconds) } =
    props;
  const {
    retentionSeconds = DEFAULTS.retentionSeconds,
    visibilityTimeoutSeconds = defaultVisibilitySeconds(known(timeoutSeconds) ?? ASSUMED_TIMEOUT_SECONDS),
  } = queue;
  const maxReceiveCount =
    queue.maxReceiveCount ??
    defaultMaxReceiveCount({
      batchSize: known(batchSize) ?? SQS.batchEntries,
      visibilityTimeoutSeconds: known(visibilityTimeoutSeconds) ?? SQS.visibilitySeconds,
      retentionSeconds: known(retentionSeconds) ?? SQS.minRetentionSeconds,
    });
  const derived = defaultMaxConcurrency(known(fn.reservedConcurrency), known(props.maxRunsPerSecond));
  const maxConcurrency = props.maxConcurrency ?? (props.provisionedPollerConfig ? undefined : derived);
  return { batchSize, timeoutSeconds, visibilityTimeoutSeconds, retentionSeconds, maxReceiveCount, maxConcurrency };
}

/** Fills in the defaults and audits the result: an error fails synth, and a warning is attached to `scope`. */
export function auditedLimits(
  scope: Construct,
  props: FifoConsumerProps,
  queue: GivenQueue,
  fn: FunctionSettings = settingsOfNewFunction(scope, props, queue),
): Limits {
  const limits = withDefaults(props, queue, fn);
  const { provisionedPollerConfig: pollers } = props;
  if (pollers && props.maxConcurrency !== undefined) {
    refuse(scope, 'Lambda refuses maxConcurrency beside provisionedPollerConfig. Set maximumPollers instead.');
  }
  if (Token.isUnresolved(props.maxRunsPerSecond) && !limits.maxConcurrency && !pollers) {
    refuse(scope, 'maxRunsPerSecond is a token, so maxConcurrency cannot be derived from it. Set that too.');
  }
  const facts = {
    usesFifoHandler: true,
    batchSize: known(limits.batchSize),
    timeoutSeconds: known(limits.timeoutSeconds),
    memoryMegabytes: known(fn.memoryMegabytes),
    visibilityTimeoutSeconds: known(limits.visibilityTimeoutSeconds),
    retentionSeconds: known(limits.retentionSeconds),
    maxReceiveCount: queue.maxReceiveCount === null ? null : known(limits.maxReceiveCount),
    maxMessageBytes: known(maxMessageBytesOf(props.queue)),
    maxDeadLetterBytes: known(maxMessageBytesOf(queue.deadLetterQueue)),
    maxConcurrency: pollers ? undefined : known(limits.maxConcurrency ?? null),
    minPollers: known(pollers?.minimumPollers),
    maxPollers: maxPollersOf(props),
    maxRunsPerSecond: known(props.maxRunsPerSecond),
    reservedConcurrency: known(fn.reservedConcurrency),
  };
  const findings = audit(facts);
  // Only the first error is shown: later ones may be about defaults that were derived from the refused value.
  for (const { id, severity, problem, fix } of findings) {
    if (severity === 'error') refuse(scope, `${problem} ${fix}`);
    warn(scope, id, `${problem} ${fix}`);
  }
  const waits = longestWaits(facts);
  if (waits && findings.length === 0 && limits.maxReceiveCount < SQS.maxReceiveCount) {
    inform(scope, 'longest-waits', `maxReceiveCount is ${limits.maxReceiveCount}. ${describeWaits(waits)}`);
  }
  // A note and no warning, since synth cannot tell whether the handler ever holds.
  if (waits && isHoldShort(waits)) {
    inform(
      scope,
      'short-hold',
      `If the handler holds messages: ${describeShortHold(waits.holdSeconds)} ${LENGTHEN_HOLDS}`,
    );
  }
  return limits;
}
