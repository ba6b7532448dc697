import { Template } from 'aws-cdk-lib/assertions';
import cdkJson from '../../../cdk.json';
import { fromContext } from '../../../lib/cdk/context.js';
import { ConsumerStack } from '../../../lib/cdk/stack.js';
import { ENTRY, newApp } from './support.js';

function deploy(context = {}) {
  const app = newApp({ ...cdkJson.context, ...context });
  const { stackName, props } = fromContext(app, ENTRY);
  return new ConsumerStack(app, stackName, props);
}

test('the stack outputs its queues and ledger, whose logical ids must never change', () => {
  const stack = deploy();
  expect(stack.stackName).toBe('SqsUnjam');
  expect(Template.fromStack(stack).toJSON().Outputs).toEqual({
    QueueUrl: { Value: { Ref: 'ConsumerQueue143592FF' } },
    DeadLetterQueueUrl: { Value: { Ref: 'ConsumerDeadLetterQueue41F42704' } },
    LedgerTableName: { Value: { Ref: 'ConsumerLedger7296762F' } },
  });
});

test('context values make a variant, whether they are text or numbers', () => {
  const stack = deploy({
    stackName: 'Trial-1',
    batchSize: '5',
    timeout: '4',
    visibilityTimeout: 30,
    retentionPeriod: '3600',
    maxReceiveCount: '100',
    removalPolicy: 'destroy',
  });
  const template = Template.fromStack(stack);
  expect(stack.stackName).toBe('Trial-1');
  template.hasResource('AWS::SQS::Queue', {
    DeletionPolicy: 'Delete',
    Properties: { VisibilityTimeout: 30, MessageRetentionPeriod: 3600, RedrivePolicy: { maxReceiveCount: 100 } },
  });
  template.hasResourceProperties('AWS::Lambda::Function', { Timeout: 4 });
  template.hasResourceProperties('AWS::Lambda::EventSourceMapping', { BatchSize: 5 });
});

test.each([
  [{}, 'true'],
  [{ keepBodies: 'false' }, undefined],
  [{ keepBodies: false }, undefined],
])('with the context %j, UNJAM_KEEP_BODIES is %s', (context, value) => {
  const [fn] = Object.values(Template.fromStack(deploy(context)).findResources('AWS::Lambda::Function'));
  expect(fn.Properties.Environment.Variables.UNJAM_KEEP_BODIES).toBe(value);
});

test.each([
  [{ keepBodies: 'no' }, 'keepBodies is "no". Set it to true or false.'],
  [{ timeout: '30s' }, 'timeout is "30s". Set it to a whole number of seconds, with no unit.'],
  [{ retentionPeriod: '-1' }, 'retentionPeriod is "-1"'],
  [{ batchSize: '' }, 'batchSize is ""'],
  [{ batchSize: [5] }, 'batchSize is [5]'],
  [{ batchSize: '11' }, 'batchSize is 11'],
  [{ removalPolicy: 'delete' }, 'removalPolicy is "delete". Set it to retain or destroy.'],
  [{ stackName: 'my stack' }, 'stackName is "my stack"'],
  [{ entry: 'missing.ts' }, 'Cannot find entry file at missing.ts'],
])('the context %j is refused', (context, message) => {
  expect(() => deploy(context)).toThrow(message);
});
