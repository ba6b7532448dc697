import { CfnParameter, Duration, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { Repository } from 'aws-cdk-lib/aws-ecr';
import { Role } from 'aws-cdk-lib/aws-iam';
import {
  Alias,
  Code,
  DockerImageCode,
  DockerImageFunction,
  Function as Lambda,
  Runtime,
  Version,
} from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { LogGroup, LogGroupClass } from 'aws-cdk-lib/aws-logs';
import { CfnPipe } from 'aws-cdk-lib/aws-pipes';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { FifoConsumer } from 'sqs-unjam/cdk';
import { fromEnvironment } from '../../../lambda/core/settings.js';
import { annotationsOf, ENTRY, granted, newApp, warningsOf } from './support.js';

/** A stack as it is before this package: a queue and a function, not yet joined. */
function existing(functionProps = {}, app = newApp()) {
  const stack = new Stack(app, 'Shop');
  const deadLetterQueue = { queue: new Queue(stack, 'Dead', { fifo: true }), maxReceiveCount: 1000 };
  const queue = new Queue(stack, 'Queue', { fifo: true, visibilityTimeout: Duration.minutes(2), deadLetterQueue });
  const fn = new Lambda(stack, 'Ship', {
    runtime: Runtime.NODEJS_24_X,
    code: Code.fromInline('exports.handler = () => {}'),
    handler: 'index.handler',
    timeout: Duration.seconds(20),
    environment: { CARRIER: 'post' },
    ...(typeof functionProps === 'function' ? functionProps(stack) : functionProps),
  });
  const adopt = (props = {}) => new FifoConsumer(stack, 'Orders', { function: fn, queue, ...props });
  const resources = () => Template.fromStack(stack).toJSON().Resources;
  const all = (type) => Object.values(resources()).flatMap(({ Type, Properties }) => (Type === type ? Properties : []));
  return { app, stack, queue, fn, adopt, resources, all };
}

const source = (queue, props = {}) => new SqsEventSource(queue, { reportBatchItemFailures: true, ...props });

describe.each([
  ['function', (fn) => fn],
  ['alias', (fn) => fn.addAlias('live')],
])('a stack whose %s had an SqsEventSource', (_, targetOf) => {
  const old = existing();
  targetOf(old.fn).addEventSource(source(old.queue, { batchSize: 10 }));
  const moved = existing();
  const consumer = moved.adopt({ function: targetOf(moved.fn), dashboard: true });
  const [before, after] = [old.resources(), moved.resources()];
  const idOf = (type) => Object.keys(before).find((id) => before[id].Type === type);

  test('keeps its queues, role and mapping as they were, and its function but for the variables', () => {
    const functionId = idOf('AWS::Lambda::Function');
    const kept = Object.keys(before).filter((id) => /Queue$|Role$|Mapping$/.test(before[id].Type));
    expect(kept).toHaveLength(4);
    for (const id of kept) expect(after[id]).toEqual(before[id]);

    const { Environment, ...settings } = after[functionId].Properties;
    expect(before[functionId].Properties).toEqual({ ...settings, Environment: { Variables: { CARRIER: 'post' } } });
    expect(Environment.Variables.CARRIER).toBe('post');
    expect(fromEnvironment(Environment.Variables)).toMatchObject({
      queueUrl: moved.stack.resolve(moved.queue.queueUrl),
      visibilityTimeoutSeconds: 120,
      maxReceiveCount: 1000,
    });
  });

  test('gains the ledger, the grants, the alarms and the dashboard, and nothing else', () => {
    // An alias moves to a new version, as with any change of variables.
    const added = Object.keys(after).filter((id) => !before[id] && after[id].Type !== 'AWS::Lambda::Version');
    expect(new Set(added.map((id) => after[id].Type))).toEqual(
      new Set(['AWS::DynamoDB::Table', 'AWS::CloudWatch::Alarm', 'AWS::CloudWatch::Dashboard']),
    );
    expect(granted(Template.fromStack(moved.stack))).toEqual(
      expect.arrayContaining(['dynamodb:PutItem on Ledger', 'sqs:SendMessage on Dead', 'sqs:DeleteMessage on Queue']),
    );
    expect(JSON.stringify(moved.all('AWS::CloudWatch::Dashboard'))).toContain("SOURCE '/aws/lambda/");
    expect(warningsOf(consumer)).toEqual([]);
  });
});

test("the function's timeout and reservation decide the defaults of a new queue", () => {
  const { adopt, all } = existing({ reservedConcurrentExecutions: 7 });
  adopt({ queue: undefined, keepBodies: true });
  expect(all('AWS::Lambda::Function')[0].Environment.Variables).toMatchObject({
    UNJAM_VISIBILITY_TIMEOUT_SECONDS: '120',
    UNJAM_KEEP_BODIES: 'true',
  });
  expect(all('AWS::Lambda::EventSourceMapping')).toMatchObject([{ ScalingConfig: { MaximumConcurrency: 7 } }]);
});

test('its timeout may be a token', () => {
  const { adopt, all } = existing((stack) => ({
    timeout: Duration.seconds(new CfnParameter(stack, 'Seconds', { type: 'Number' }).valueAsNumber),
  }));
  adopt();
  expect(all('AWS::CloudWatch::Alarm').find(({ MetricName }) => MetricName === 'Errors').EvaluationPeriods).toBe(35);
});

const ARN = 'arn:aws:lambda:us-east-1:111111111111:function:ship';
const infrequent = { logGroupClass: LogGroupClass.INFREQUENT_ACCESS };

test.each([
  ["Lambda's default timeout and memory", { timeout: undefined }, {}, /\(3 s\) is too short for memorySize 128/],
  ['a timeout above the visibility', { timeout: Duration.minutes(3) }, {}, /is shorter than timeout \(180 s\)/],
  ['another language', { runtime: Runtime.PYTHON_3_12 }, {}, /runtime python3.12, but fifoHandler needs Node.js 20/],
  ['an old Node', { runtime: Runtime.NODEJS_18_X }, {}, /runtime nodejs18.x/],
  ['logs without metrics', (stack) => ({ logGroup: new LogGroup(stack, 'Logs', infrequent) }), {}, /INFREQUENT_ACCESS/],
  ['entry beside it', {}, { entry: ENTRY }, /entry cannot change the existing function/],
  ['settings of a function', {}, { memorySize: 1024, logRetention: 1 }, /memorySize, logRetention cannot change/],
  ['an imported one', {}, ({ stack }) => ({ function: Lambda.fromFunctionArn(stack, 'F', ARN) }), /not a Function of/],
  [
    'an alias of a fixed version',
    {},
    ({ fn }) => ({ function: new Alias(fn, 'A', { aliasName: 'a', version: new Version(fn, 'One', { lambda: fn }) }) }),
    /fixed version/,
  ],
  ['two aliases', {}, ({ fn }) => ({ function: fn.addAlias('a'), alias: { name: 'b' } }), /is an alias already/],
  ['one of another stack', {}, () => ({ function: existing().fn }), /function is in the stack Shop/],
  ['bodies kept behind the prop', { environment: { UNJAM_KEEP_BODIES: 'true' } }, {}, /sets UNJAM_KEEP_BODIES/],
])('synth refuses %s', (_, functionProps, props, message) => {
  const made = existing(functionProps);
  expect(() => {
    made.adopt(typeof props === 'function' ? props(made) : props);
    made.resources();
  }).toThrow(message);
});

test("synth refuses a variable that is changed afterwards, and a log group made later under the function's name", () => {
  const first = existing();
  first.adopt().function.addEnvironment('UNJAM_MAX_RECEIVE_COUNT', '3');
  expect(first.resources).toThrow(/environment sets UNJAM_MAX_RECEIVE_COUNT/);

  const { stack, fn, adopt, resources } = existing();
  adopt();
  new LogGroup(stack, 'Logs', { logGroupName: `/aws/lambda/${fn.functionName}`, ...infrequent });
  expect(resources).toThrow(/INFREQUENT_ACCESS/);
});

describe('synth names what it cannot check', () => {
  const uncheckedOf = (consumer) => annotationsOf(consumer, 'info').find((text) => text.includes('cannot check'));

  test('which is only the code, where the rest is in the app', () => {
    const { adopt } = existing({}, newApp({ '@aws-cdk/aws-lambda:useCdkManagedLogGroup': true }));
    expect(uncheckedOf(adopt())).toMatch(
      /about Shop\/Ship: that its handler is a fifoHandler[^;]*;[^;]*keepNames[^;]*$/,
    );
  });

  test('and also an image, an imported role, a VPC and an unknown log group', () => {
    const { stack, adopt } = existing();
    const image = new DockerImageFunction(stack, 'Image', {
      code: DockerImageCode.fromEcr(Repository.fromRepositoryName(stack, 'Repository', 'ship')),
      timeout: Duration.seconds(20),
      role: Role.fromRoleName(stack, 'Role', 'ship', { mutable: false }),
      vpc: new Vpc(stack, 'Vpc'),
    });
    expect(uncheckedOf(adopt({ function: image }))).toMatch(/Node\.js 20.*imported role.*subnets.*Standard class/);
  });
});

describe('a queue that has another consumer', () => {
  const withEntry = { function: undefined, entry: ENTRY };
  const pipe = (stack, source, desiredState) =>
    new CfnPipe(stack, 'Pipe', { source, target: ARN, roleArn: 'arn:aws:iam::111111111111:role/pipe', desiredState });

  test.each([
    ['the same function, before', ({ fn, queue, adopt }) => [fn.addEventSource(source(queue)), adopt()]],
    ['the same function, after', ({ fn, queue, adopt }) => [adopt(), fn.addEventSource(source(queue))]],
    [
      'the same function, though disabled',
      ({ fn, queue, adopt }) => [
        adopt(),
        fn.addEventSourceMapping('Old', { eventSourceArn: queue.queueArn, enabled: false }),
      ],
    ],
    ['the old function', ({ fn, queue, adopt }) => [fn.addEventSource(source(queue)), adopt(withEntry)]],
    [
      'a function of another stack',
      ({ app, adopt }) =>
        Lambda.fromFunctionArn(new Stack(app, 'Other'), 'Old', ARN).addEventSource(source(adopt().queue)),
    ],
    [
      'a second FifoConsumer',
      ({ stack, queue, adopt }) => [adopt(), new FifoConsumer(stack, 'Too', { ...withEntry, queue })],
    ],
    ['a pipe', ({ stack, adopt }) => pipe(stack, adopt().queue.queueArn)],
  ])('is refused with the steps for moving over: %s', (_, change) => {
    const made = existing();
    expect(() => [change(made), made.resources()]).toThrow(/also takes messages from the queue.*1\. remove that/);
  });

  test.each([
    ['the old mapping', { enabled: false }, {}],
    ['the new one', {}, { enabled: false }],
  ])('passes while %s is disabled', (_, oldProps, newProps) => {
    const { fn, queue, adopt, all } = existing();
    fn.addEventSource(source(queue, oldProps));
    adopt({ ...withEntry, ...newProps });
    expect(all('AWS::Lambda::EventSourceMapping')).toHaveLength(2);
  });

  test('is not assumed of two stacks that each name a queue of their own account', () => {
    const app = newApp();
    const stacks = ['Staging', 'Production'].map((id) => new Stack(app, id));
    for (const stack of stacks) {
      const named = (name) => Queue.fromQueueArn(stack, name, stack.formatArn({ service: 'sqs', resource: name }));
      new FifoConsumer(stack, 'Orders', {
        entry: ENTRY,
        queue: named('orders.fifo'),
        deadLetterQueue: named('dead.fifo'),
        visibilityTimeout: Duration.minutes(3),
        retentionPeriod: Duration.days(4),
        maxReceiveCount: 500,
      });
    }
    for (const stack of stacks) Template.fromStack(stack).resourceCountIs('AWS::Lambda::EventSourceMapping', 1);
  });
});
