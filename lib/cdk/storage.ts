import { CfnResource, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table, TableEncryption } from 'aws-cdk-lib/aws-dynamodb';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { LEDGER_INDEX, LEDGER_TABLE } from '../../lambda/core/ledger.js';
import { SQS } from '../../lambda/core/sqs.js';
import type { Limits } from './limits.js';
import type { FifoConsumerProps } from './props.js';
import { acknowledge } from './report.js';

// The ids 'Queue', 'DeadLetterQueue' and 'Ledger' are a contract: a new id replaces the resource, messages and all.

export interface Storage {
  readonly queue: IQueue;
  readonly deadLetterQueue: IQueue;
  readonly ledger: Table;
}

const HIGH_THROUGHPUT: QueueProps = {
  deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
  fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
};

/** Plain `RETAIN` would keep the empty queue of a first deploy that failed, and its name would block the next. */
export function removalPolicyOf(props: FifoConsumerProps): RemovalPolicy {
  return props.removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
}

function fifoQueue(scope: Construct, id: string, props: FifoConsumerProps, own: QueueProps): Queue {
  const queue = new Queue(scope, id, {
    fifo: true,
    enforceSSL: true,
    encryption: props.encryptionKey ? QueueEncryption.KMS : QueueEncryption.SQS_MANAGED,
    encryptionMasterKey: props.encryptionKey,
    ...(props.highThroughput && HIGH_THROUGHPUT),
    ...own,
  });
  // Its policy too, so that a queue which outlives the stack still refuses plain HTTP.
  for (const resource of queue.node.findAll().filter(CfnResource.isCfnResource)) {
    resource.applyRemovalPolicy(removalPolicyOf(props));
  }
  return queue;
}

export function createDeadLetterQueue(scope: Construct, props: FifoConsumerProps): Queue {
  return fifoQueue(scope, 'DeadLetterQueue', props, { retentionPeriod: Duration.seconds(SQS.retentionSeconds) });
}

export function createQueue(scope: Construct, props: FifoConsumerProps, limits: Limits, deadLetters: IQueue): Queue {
  return fifoQueue(scope, 'Queue', props, {
    queueName: props.queueName,
    contentBasedDeduplication: props.contentBasedDeduplication,
    visibilityTimeout: Duration.seconds(limits.visibilityTimeoutSeconds),
    retentionPeriod: Duration.seconds(limits.retentionSeconds),
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: limits.maxReceiveCount },
  });
}

export function createLedger(scope: Construct, props: FifoConsumerProps): Table {
  const ledger = new Table(scope, 'Ledger', {
    partitionKey: { name: LEDGER_TABLE.partitionKey, type: AttributeType.STRING },
    timeToLiveAttribute: LEDGER_TABLE.timeToLive,
    billingMode: BillingMode.PAY_PER_REQUEST,
    encryption: props.encryptionKey && TableEncryption.CUSTOMER_MANAGED,
    encryptionKey: props.encryptionKey,
    removalPolicy: removalPolicyOf(props),
  });
  ledger.addGlobalSecondaryIndex({
    indexName: LEDGER_INDEX.name,
    partitionKey: { name: LEDGER_INDEX.partitionKey, type: AttributeType.STRING },
    sortKey: { name: LEDGER_INDEX.sortKey, type: AttributeType.STRING },
  });
  acknowledge(
    ledger,
    'AwsSolutions-DDB3',
    'The ledger counts attempts of messages now in the queue. A restored copy would be out of step with it.',
  );
  return ledger;
}
