import { Duration, Fn, Stack } from 'aws-cdk-lib';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { fromEnvironment } from '../../../lambda/core/settings.js';
import { build, granted, newApp, synth, warningsOf } from './support.js';

const ARN = 'arn:aws:sqs:us-east-1:111111111111:';
const imported = (stack, name) => Queue.fromQueueArn(stack, name, ARN + name);
const ownQueue = (stack, props = {}) => {
  const deadLetterQueue = { queue: new Queue(stack, 'Dead', { fifo: true }), maxReceiveCount: 80 };
  return new Queue(stack, 'Own', { fifo: true, deadLetterQueue, ...props });
};
const trueLimits = (stack) => ({
  visibilityTimeout: Duration.minutes(4),
  retentionPeriod: Duration.days(2),
  maxReceiveCount: 70,
  deadLetterQueue: imported(stack, 'dead.fifo'),
});

test("a Queue's own limits and dead-letter queue are read from it", () => {
  const limits = { visibilityTimeout: Duration.minutes(5), retentionPeriod: Duration.days(1) };
  const { template, variables } = synth((stack) => ({ queue: ownQueue(stack, limits) }));
  expect(fromEnvironment(variables)).toMatchObject({
    queueUrl: { Ref: expect.stringMatching(/^Own/) },
    deadLetterQueueUrl: { Ref: expect.stringMatching(/^Dead/) },
    visibilityTimeoutSeconds: 300,
    retentionSeconds: 86_400,
    maxReceiveCount: 80,
  });
  template.resourceCountIs('AWS::SQS::Queue', 2);
  expect(granted(template)).toContain('sqs:SendMessage on Dead');
});

test("a Queue that sets no limits has SQS's defaults, not the construct's", () => {
  const { variables } = synth((stack) => ({ queue: ownQueue(stack) }));
  expect(fromEnvironment(variables)).toMatchObject({ visibilityTimeoutSeconds: 30, retentionSeconds: 345_600 });
});

test('a Queue may live in another stack', () => {
  const app = newApp();
  const { variables } = synth({ queue: ownQueue(new Stack(app, 'Queues')) }, app);
  expect(variables).toMatchObject({ UNJAM_QUEUE_URL: { 'Fn::ImportValue': expect.stringMatching(/^Queues:/) } });
});

test("a Queue's low maxReceiveCount draws the same warning as the prop", () => {
  const { consumer } = build((stack) => {
    const queue = new Queue(stack, 'Low', { fifo: true });
    return { queue: ownQueue(stack, { deadLetterQueue: { queue, maxReceiveCount: 3 } }), deadLetterQueue: queue };
  });
  expect(warningsOf(consumer)).toEqual([expect.stringContaining('too-few-receives')]);
});

test.each([
  ['a new queue', (deadLetterQueue) => ({ deadLetterQueue })],
  [
    'a Queue',
    (queue, stack) => ({
      queue: new Queue(stack, 'Own', { fifo: true, deadLetterQueue: { queue, maxReceiveCount: 1000 } }),
    }),
  ],
])('a dead-letter queue that takes smaller messages than %s draws a warning', (_, propsWith) => {
  const small = (stack) => new Queue(stack, 'Small', { fifo: true, maxMessageSizeBytes: 262_144 });
  const { consumer } = build((stack) => propsWith(small(stack), stack));
  expect(warningsOf(consumer)).toEqual([expect.stringContaining('sqs-unjam:dead-letter-queue-too-small')]);
});

test('an imported queue has the limits that the props state', () => {
  const { template, variables } = synth((stack) => ({ queue: imported(stack, 'own.fifo'), ...trueLimits(stack) }));
  expect(fromEnvironment(variables)).toMatchObject({
    visibilityTimeoutSeconds: 240,
    retentionSeconds: 172_800,
    maxReceiveCount: 70,
  });
  template.resourceCountIs('AWS::SQS::Queue', 0);
  template.hasResourceProperties('AWS::Lambda::EventSourceMapping', { EventSourceArn: `${ARN}own.fifo` });
});

test("a new queue may use an existing dead-letter queue, which does not become the function's own", () => {
  const { consumer, resource } = synth((stack) => ({ deadLetterQueue: imported(stack, 'dead.fifo') }));
  expect(resource(consumer.queue).Properties.RedrivePolicy.deadLetterTargetArn).toBe(`${ARN}dead.fifo`);
  expect(resource(consumer.function).Properties).not.toHaveProperty('DeadLetterConfig');
});

test('an imported queue is known as FIFO by its name, when its account and region are tokens', () => {
  const { variables } = synth((stack) => ({
    deadLetterQueue: Queue.fromQueueArn(stack, 'Dead', stack.formatArn({ service: 'sqs', resource: 'dead.fifo' })),
  }));
  expect(JSON.stringify(variables.UNJAM_DEAD_LETTER_QUEUE_URL)).toContain('/dead.fifo');
});

test.each([
  ['a standard queue', (stack) => ({ queue: new Queue(stack, 'Q') }), /queue is not a FIFO queue/],
  ['a standard dead-letter queue', (stack) => ({ deadLetterQueue: imported(stack, 'dead') }), /deadLetterQueue is not/],
  [
    'a token ARN that is not declared FIFO',
    (stack) => ({ queue: Queue.fromQueueArn(stack, 'Q', Fn.importValue('arn')) }),
    /fromQueueAttributes, with fifo: true/,
  ],
  [
    'a Queue with no redrive policy',
    (stack) => ({ queue: ownQueue(stack, { deadLetterQueue: undefined }) }),
    /has no dead-letter queue.*maxReceiveCount 1000/,
  ],
  [
    'a Queue whose visibility is under the timeout',
    (stack) => ({ queue: ownQueue(stack), timeout: Duration.minutes(1) }),
    /visibilityTimeout \(30 s\) is shorter than timeout \(60 s\)/,
  ],
  [
    'limits given beside a Queue',
    (stack) => ({ queue: ownQueue(stack), ...trueLimits(stack) }),
    /visibilityTimeout, retentionPeriod, maxReceiveCount, deadLetterQueue cannot change the existing queue/,
  ],
  [
    'high throughput asked of an existing queue',
    (stack) => ({ queue: ownQueue(stack), highThroughput: true }),
    /highThroughput cannot change/,
  ],
  [
    'an imported queue without its limits',
    (stack) => ({ queue: imported(stack, 'own.fifo'), maxReceiveCount: 70 }),
    /Give visibilityTimeout, retentionPeriod, deadLetterQueue as the queue really has them/,
  ],
  [
    'a queue that is its own dead-letter queue',
    (stack) => ({ ...trueLimits(stack), queue: Queue.fromQueueArn(stack, 'Q', `${ARN}dead.fifo`) }),
    /deadLetterQueue is the queue itself/,
  ],
])('synth refuses %s', (_, props, message) => {
  expect(() => build(props)).toThrow(message);
});
