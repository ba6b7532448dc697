import { CfnParameter, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { FifoConsumer } from 'sqs-unjam/cdk';
import { fromEnvironment } from '../../../lambda/core/settings.js';
import { annotationsOf, build, ENTRY, synth, warningsOf } from './support.js';

const { seconds, minutes } = Duration;

describe('with only an entry', () => {
  const { stack, consumer, template, resource, all, variables } = synth();

  test('both queues are FIFO and keep messages 14 days, and the backstop leads to the dead-letter queue', () => {
    const common = { FifoQueue: true, MessageRetentionPeriod: 1_209_600, SqsManagedSseEnabled: true };
    expect(resource(consumer.deadLetterQueue).Properties).toEqual(common);
    expect(resource(consumer.queue).Properties).toEqual({
      ...common,
      VisibilityTimeout: 180,
      RedrivePolicy: { deadLetterTargetArn: stack.resolve(consumer.deadLetterQueue.queueArn), maxReceiveCount: 1000 },
    });
  });

  test('the ledger is on demand, and its rows expire', () => {
    expect(resource(consumer.ledger).Properties).toMatchObject({
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
      TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
    });
  });

  test('the ledger has the one index that the commands query', () => {
    expect(resource(consumer.ledger).Properties.GlobalSecondaryIndexes).toEqual([
      {
        IndexName: 'Listing',
        KeySchema: [
          { AttributeName: 'list', KeyType: 'HASH' },
          { AttributeName: 'groupId', KeyType: 'RANGE' },
        ],
        Projection: { ProjectionType: 'ALL' },
      },
    ]);
  });

  test('the function runs Node 24 on arm64, for 30 s with 512 MB, and its logs are kept a month', () => {
    expect(resource(consumer.function).Properties).toMatchObject({
      Runtime: 'nodejs24.x',
      Architectures: ['arm64'],
      Timeout: 30,
      MemorySize: 512,
    });
    expect(all('AWS::Logs::LogGroup')).toEqual([{ RetentionInDays: 30 }]);
  });

  test('the mapping reports partial failures', () => {
    expect(all('AWS::Lambda::EventSourceMapping')).toEqual([
      {
        BatchSize: 10,
        EventSourceArn: stack.resolve(consumer.queue.queueArn),
        FunctionName: stack.resolve(consumer.function.functionName),
        FunctionResponseTypes: ['ReportBatchItemFailures'],
      },
    ]);
  });

  test('the handler is told of its queues, ledger and limits', () => {
    expect(fromEnvironment(variables)).toEqual({
      queueUrl: stack.resolve(consumer.queue.queueUrl),
      deadLetterQueueUrl: stack.resolve(consumer.deadLetterQueue.queueUrl),
      ledgerTable: stack.resolve(consumer.ledger.tableName),
      batchSize: 10,
      maxReceiveCount: 1000,
      visibilityTimeoutSeconds: 180,
      retentionSeconds: 1_209_600,
    });
  });

  test('there is no warning', () => {
    expect(warningsOf(consumer)).toEqual([]);
  });

  test('what holds data is retained, unless its first deploy fails, under logical ids that must never change', () => {
    const retained = Object.entries(template.toJSON().Resources).filter(
      ([, { DeletionPolicy, UpdateReplacePolicy }]) =>
        DeletionPolicy === 'RetainExceptOnCreate' && UpdateReplacePolicy === 'Retain',
    );
    expect(retained.map(([id]) => id)).toEqual([
      'OrdersDeadLetterQueueA73944CE',
      'OrdersDeadLetterQueuePolicyBDB38C9A',
      'OrdersQueueC538DD4C',
      'OrdersQueuePolicy969D31B6',
      'OrdersLedgerA01945FC',
      'OrdersLogs63C9E25A',
    ]);
  });
});

test('removalPolicy DESTROY leaves nothing behind', () => {
  const { template } = synth({ removalPolicy: RemovalPolicy.DESTROY });
  expect(JSON.stringify(template)).not.toContain('"Retain');
});

test('visibility and the backstop follow the timeout', () => {
  const { consumer, variables } = synth({ timeout: minutes(15) });
  expect(fromEnvironment(variables)).toMatchObject({ visibilityTimeoutSeconds: 5400, maxReceiveCount: 160 });
  expect(warningsOf(consumer)).toEqual([]);
});

test("a timeout may be as long as Lambda's limit", () => {
  const { consumer, resource } = synth({ timeout: minutes(30) });
  expect(resource(consumer.function).Properties.Timeout).toBe(1800);
  expect(warningsOf(consumer)).toEqual([]);
});

test('a backstop under the default is told how long an outage and a hold can last', () => {
  const notes = (props) => annotationsOf(build(props).consumer, 'info');
  expect(notes({ maxReceiveCount: 200 })).toEqual([expect.stringMatching(/is 200.* 19 hours .* outage, and 10 days/)]);
  expect(notes({})).toEqual([]);
});

test.each([
  ['a short retention', { retentionPeriod: Duration.days(1) }, 'after about 17 hours'],
  ['few receives', { maxReceiveCount: 3 }, 'at once'],
])('where %s would end a hold within a day, a note gives the figure', (_, props, when) => {
  const { consumer } = build(props);
  expect(annotationsOf(consumer, 'info')).toContainEqual(expect.stringContaining(`end a hold ${when}.`));
  expect(warningsOf(consumer).join()).not.toContain('short-hold');
});

test('the mapping is exposed, and can be deployed disabled', () => {
  const { consumer, resource } = synth({ enabled: false });
  expect(resource(consumer.mapping)).toMatchObject({
    Type: 'AWS::Lambda::EventSourceMapping',
    Properties: { Enabled: false },
  });
});

test('batch 5, visibility 30 s, retention 3 min and timeout 4 s synthesise, with a warning about retention', () => {
  const props = { batchSize: 5, visibilityTimeout: seconds(30), retentionPeriod: minutes(3), timeout: seconds(4) };
  const { consumer, resource, all } = synth(props);
  expect(resource(consumer.queue).Properties).toMatchObject({
    VisibilityTimeout: 30,
    MessageRetentionPeriod: 180,
    RedrivePolicy: { maxReceiveCount: 130 },
  });
  expect(resource(consumer.deadLetterQueue).Properties.MessageRetentionPeriod).toBe(1_209_600);
  expect(resource(consumer.function).Properties.Timeout).toBe(4);
  expect(all('AWS::Lambda::EventSourceMapping')).toMatchObject([{ BatchSize: 5 }]);
  expect(warningsOf(consumer)).toEqual([expect.stringContaining('sqs-unjam:retention-before-backstop')]);
});

test('the queue takes a name, high throughput and content-based deduplication', () => {
  const { consumer, resource } = synth({ queueName: 'o.fifo', highThroughput: true, contentBasedDeduplication: true });
  expect(resource(consumer.queue).Properties).toMatchObject({
    QueueName: 'o.fifo',
    ContentBasedDeduplication: true,
    DeduplicationScope: 'messageGroup',
    FifoThroughputLimit: 'perMessageGroupId',
  });
  expect(resource(consumer.deadLetterQueue).Properties).not.toHaveProperty('ContentBasedDeduplication');
});

test.each([[{ maxConcurrency: 7 }], [{ reservedConcurrentExecutions: 7 }]])('%j limits the mapping', (props) => {
  const { consumer, all } = synth(props);
  expect(all('AWS::Lambda::EventSourceMapping')).toMatchObject([{ ScalingConfig: { MaximumConcurrency: 7 } }]);
  expect(warningsOf(consumer)).toEqual([]);
});

test('two consumers fit in one stack and share nothing', () => {
  const { stack } = build({ dashboard: true });
  new FifoConsumer(stack, 'Refunds', { entry: ENTRY, dashboard: true });
  const resources = Object.entries(Template.fromStack(stack).toJSON().Resources);
  const refunds = resources.filter(([id]) => id.startsWith('Refunds'));
  expect(refunds.length * 2).toBe(resources.length);
  expect(JSON.stringify(refunds)).not.toContain('Orders');
});

test.each([
  [
    { visibilityTimeout: seconds(30), timeout: minutes(2) },
    'Test/Orders: visibilityTimeout (30 s) is shorter than timeout (120 s), so a message would be redelivered while ' +
      'it runs. Set visibilityTimeout to 720 s, six times the timeout.',
  ],
  [{ batchSize: 11 }, /batchSize is 11.*from 1 to 10/],
  [{ batchSize: 0 }, /batchSize is 0/],
  [{ batchSize: 2.5 }, /batchSize is 2.5/],
  [{ batchSize: Number.NaN }, /batchSize is NaN/],
  [{ timeout: seconds(1) }, /timeout \(1 s\).*3 s or more/],
  [{ timeout: seconds(2) }, /too short for memorySize 512.*3 s or more, or memorySize to 1024/],
  [{ timeout: seconds(3), memorySize: 128 }, /too short for memorySize 128/],
  [{ timeout: Duration.hours(3) }, /timeout is 10800 s.*1800 s/],
  [{ timeout: 30 }, /timeout is 30.*Duration/],
  [{ visibilityTimeout: Duration.hours(13) }, /visibilityTimeout is 46800 s/],
  [{ visibilityTimeout: seconds(0) }, /visibilityTimeout \(0 s\)/],
  [{ visibilityTimeout: Duration.millis(1500) }, /visibilityTimeout is 1.5 s/],
  [{ retentionPeriod: Duration.days(15) }, /retentionPeriod is 1296000 s/],
  [{ maxReceiveCount: 0 }, /maxReceiveCount is 0/],
  [{ maxReceiveCount: 1001 }, /maxReceiveCount is 1001.*1 to 1000/],
  [{ maxConcurrency: 1 }, /maxConcurrency is 1.*2 to 1000/],
  [{ entry: undefined }, /entry is missing/],
  [{ attempts: 3 }, /attempts has no effect here.*fifoHandler/],
  [{ retryAttempts: 0 }, /retryAttempts has no effect here/],
])('synth refuses %j', (props, message) => {
  expect(() => build(props)).toThrow(message);
});

test.each([
  [{ maxReceiveCount: 3 }, /maxReceiveCount \(3\).*60 or more.*sqs-unjam:too-few-receives/],
  [{ maxReceiveCount: 1000, retentionPeriod: Duration.days(1) }, /86,400 s.*sqs-unjam:retention-before-backstop/],
  [{ reservedConcurrentExecutions: 5, maxConcurrency: 9 }, /is 5.*is 9.*sqs-unjam:reserved-concurrency/],
  [{ reservedConcurrentExecutions: 1 }, /sqs-unjam:reserved-concurrency/],
])('synth warns of %j', (props, warning) => {
  expect(warningsOf(build(props).consumer)).toEqual([expect.stringMatching(warning)]);
});

describe('values known only at deploy time', () => {
  const parameter = (stack, name) => new CfnParameter(stack, name, { type: 'Number' }).valueAsNumber;

  test('pass validation and reach the handler', () => {
    const { consumer, variables, all } = synth((stack) => ({
      batchSize: parameter(stack, 'Batch'),
      maxReceiveCount: parameter(stack, 'Receives'),
      maxConcurrency: parameter(stack, 'Concurrency'),
      reservedConcurrentExecutions: parameter(stack, 'Reserved'),
      timeout: seconds(parameter(stack, 'Timeout')),
      visibilityTimeout: seconds(parameter(stack, 'Visibility')),
      retentionPeriod: seconds(parameter(stack, 'Retention')),
      oldestMessageAlarmAge: seconds(parameter(stack, 'Age')),
    }));
    expect(variables).toMatchObject({
      UNJAM_BATCH_SIZE: { Ref: 'Batch' },
      UNJAM_MAX_RECEIVE_COUNT: { Ref: 'Receives' },
      UNJAM_VISIBILITY_TIMEOUT_SECONDS: { Ref: 'Visibility' },
      UNJAM_RETENTION_SECONDS: { Ref: 'Retention' },
    });
    expect(all('AWS::CloudWatch::Alarm')).toContainEqual(expect.objectContaining({ Threshold: { Ref: 'Age' } }));
    expect(warningsOf(consumer)).toEqual([]);
  });

  test('give defaults that are safe whatever they turn out to be', () => {
    const { variables } = synth((stack) => ({
      batchSize: parameter(stack, 'Batch'),
      timeout: seconds(parameter(stack, 'Timeout')),
      retentionPeriod: seconds(parameter(stack, 'Retention')),
    }));
    expect(variables).toMatchObject({ UNJAM_VISIBILITY_TIMEOUT_SECONDS: '5400', UNJAM_MAX_RECEIVE_COUNT: '160' });
  });

  test('do not excuse the values that are known', () => {
    const props = (stack) => ({ batchSize: parameter(stack, 'Batch'), visibilityTimeout: seconds(10) });
    expect(() => build(props)).toThrow('visibilityTimeout (10 s) is shorter than timeout (30 s)');
  });
});
