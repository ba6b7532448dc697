import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type {
  Alias,
  AliasOptions,
  Function as LambdaFunction,
  MetricsConfig,
  ProvisionedPollerConfig,
} from 'aws-cdk-lib/aws-lambda';
import type { NodejsFunctionProps } from 'aws-cdk-lib/aws-lambda-nodejs';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';

/** Function props that sound as if they govern retries, but apply to asynchronous invocations, which SQS never makes. */
export const ASYNCHRONOUS_PROPS = [
  'retryAttempts',
  'maxEventAge',
  'onFailure',
  'onSuccess',
  'deadLetterQueueEnabled',
  'deadLetterTopic',
] as const;

type Replaced = 'deadLetterQueue' | 'logRemovalPolicy' | `logRetention${string}`;
type Refused = 'code' | 'events' | 'durableConfig' | 'tenancyConfig' | 'acceleratorConfig';

/** The function's own settings: `environment`, `memorySize`, `vpc`, `bundling` and the rest of `NodejsFunction`'s. */
export type FunctionProps = Omit<NodejsFunctionProps, Replaced | Refused | (typeof ASYNCHRONOUS_PROPS)[number]>;

export interface ConsumerAlias extends Pick<AliasOptions, 'provisionedConcurrentExecutions' | 'description'> {
  readonly name: string;
}

export interface FifoConsumerProps extends FunctionProps {
  /**
   * The file that exports `handler = fifoHandler(...)`, from which the construct makes the function.
   * @default - none; give this or `function`
   */
  readonly entry?: string;

  /**
   * A function of this stack, or an alias of one, in place of `entry`. It gets the handler's variables and permissions,
   * and the construct takes over the mapping of its `SqsEventSource`. Its own settings, such as `timeout`, stay with it.
   * @default - a new function, made from `entry`
   */
  readonly function?: LambdaFunction | Alias;

  /**
   * How long one invocation may take, for its whole batch. From 2 seconds to 30 minutes.
   * @default - 30 seconds, or up to 100 under a `maxRunsPerSecond`
   */
  readonly timeout?: Duration;

  /**
   * The most messages in one invocation, from 1 to 10.
   * @default - 10, or fewer under a low `maxRunsPerSecond`
   */
  readonly batchSize?: number;

  /**
   * The most invocations at once, from 2 to 1,000. It causes no throttles while it is within what the account's quota
   * leaves free, which in a new account can be 10.
   * @default - the lower of `maxRunsPerSecond` (at least 2) and `reservedConcurrentExecutions`; with neither, no limit
   */
  readonly maxConcurrency?: number;

  /**
   * The most calls of your function in a second, from 0.05 to 200, over all groups, invocations and retries. A run then
   * has at least half of the time for work, so let `timeout` be over twice the longest.
   * @default - no limit
   */
  readonly maxRunsPerSecond?: number;

  /**
   * Whether the mapping takes messages. While it does not, they wait and their retention runs on.
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * Put the mapping in provisioned mode. Its pollers then take the place of `maxConcurrency`, at ten invocations each.
   * @default - Lambda scales its pollers
   */
  readonly provisionedPollerConfig?: ProvisionedPollerConfig;

  /**
   * Lambda's own metrics of the mapping.
   * @default - none
   */
  readonly metricsConfig?: MetricsConfig;

  /**
   * Make an alias of the function's current version, and have the mapping invoke that.
   * @default - the mapping invokes `$LATEST`
   */
  readonly alias?: ConsumerAlias;

  /**
   * How long a batch stays hidden when its invocation ends without an answer. Waits between attempts do not use it.
   * @default - six times `timeout`
   */
  readonly visibilityTimeout?: Duration;

  /**
   * How long the queue keeps a message. The dead-letter queue always keeps one for 14 days.
   * @default Duration.days(14)
   */
  readonly retentionPeriod?: Duration;

  /**
   * The backstop, for a function that cannot start. It counts receives; set `attempts` in the handler.
   * @default - the largest count, up to 1,000, that fires within half the retention, and at least 6 x `batchSize`
   */
  readonly maxReceiveCount?: number;

  /**
   * The queue's name, which must end in `.fifo`.
   * @default - CloudFormation makes one up
   */
  readonly queueName?: string;

  /**
   * Drop a message whose body equals one sent in the last five minutes, unless it has a deduplication id.
   * @default false
   */
  readonly contentBasedDeduplication?: boolean;

  /**
   * Lift the limit of 300 calls a second. Deduplication then works within each group, not across the queue.
   * @default false
   */
  readonly highThroughput?: boolean;

  /**
   * An existing FIFO queue to consume. A `Queue` of this app brings its own limits and dead-letter queue. For an
   * imported one, give its true `visibilityTimeout`, `retentionPeriod`, `maxReceiveCount` and `deadLetterQueue`.
   * @default - a new queue
   */
  readonly queue?: IQueue;

  /**
   * An existing FIFO queue for dead letters.
   * @default - a new queue
   */
  readonly deadLetterQueue?: IQueue;

  /**
   * Keep a copy of the body of each spared message and dead letter in the ledger, up to 64 KB, so that an operator can
   * read and search them. Whoever may read the ledger can then read those bodies.
   * @default false
   */
  readonly keepBodies?: boolean;

  /**
   * Encrypts the queues, the ledger and the log group that this construct creates.
   * @default - keys that AWS owns
   */
  readonly encryptionKey?: IKey;

  /**
   * Keys that `encryptionKey` has replaced. Stored messages and logs can be read only with the key of their time.
   * @default - none
   */
  readonly previousEncryptionKeys?: readonly IKey[];

  /**
   * How long the function's logs are kept. Not for use with `logGroup`.
   * @default RetentionDays.ONE_MONTH
   */
  readonly logRetention?: RetentionDays;

  /**
   * What becomes of the queues, the ledger and the log group when they leave the stack.
   * @default RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * Told when any of the alarms fires.
   * @default - the alarms notify nobody
   */
  readonly alarmTopic?: ITopic;

  /**
   * The age of the oldest message at which its alarm fires.
   * @default - 15 minutes or two visibility timeouts, whichever is longer, but at most a quarter of the retention
   */
  readonly oldestMessageAlarmAge?: Duration;

  /**
   * Add a CloudWatch dashboard.
   * @default false
   */
  readonly dashboard?: boolean;
}

/** The props that still apply beside `function`. All others are settings of a function that the construct makes. */
export const CONSUMER_PROPS: Record<Exclude<keyof FifoConsumerProps, keyof FunctionProps | 'logRetention'>, true> = {
  function: true,
  batchSize: true,
  maxConcurrency: true,
  maxRunsPerSecond: true,
  enabled: true,
  provisionedPollerConfig: true,
  metricsConfig: true,
  alias: true,
  visibilityTimeout: true,
  retentionPeriod: true,
  maxReceiveCount: true,
  queueName: true,
  contentBasedDeduplication: true,
  highThroughput: true,
  queue: true,
  deadLetterQueue: true,
  keepBodies: true,
  encryptionKey: true,
  previousEncryptionKeys: true,
  removalPolicy: true,
  alarmTopic: true,
  oldestMessageAlarmAge: true,
  dashboard: true,
};
