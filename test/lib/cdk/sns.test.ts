import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { simulate } from 'sqs-unjam/testing';
import cdkJson from '../../../cdk.json';
import { build, newApp, sampleExports } from './support.js';

const { addShipping, handler } = sampleExports('sns.md');

const fromTopic = {
  Effect: 'Allow',
  Principal: { Service: 'sns.amazonaws.com' },
  Condition: { ArnEquals: { 'aws:SourceArn': { Ref: expect.stringMatching(/^Placed/) } } },
};

test("the manual's subscription joins the queue's one policy, beside the TLS rule, and waits for it", () => {
  const stack = new Stack(newApp(), 'Test');
  addShipping(stack);
  const template = Template.fromStack(stack);
  const [subscription] = Object.values(template.findResources('AWS::SNS::Subscription'));
  const [queue] = subscription.Properties.Endpoint['Fn::GetAtt'];
  // A queue has one policy, so a second resource would overwrite the first.
  const policies = template.findResources('AWS::SQS::QueuePolicy', { Properties: { Queues: [{ Ref: queue }] } });

  expect(Object.values(policies).map(({ Properties }) => Properties.PolicyDocument.Statement)).toMatchObject([
    [
      { Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } },
      { ...fromTopic, Action: 'sqs:SendMessage' },
    ],
  ]);
  expect(subscription).toMatchObject({ DependsOn: Object.keys(policies), Properties: { RawMessageDelivery: true } });
  // SNS cannot send to a queue under alias/aws/sqs.
  expect(template.toJSON().Resources[queue].Properties).toMatchObject({ SqsManagedSseEnabled: true });
});

describe('with an encryptionKey', () => {
  function subscribe(topicOf) {
    const { stack, consumer } = build(
      (stack) => ({ encryptionKey: new Key(stack, 'QueueKey') }),
      newApp(cdkJson.context),
    );
    topicOf(stack, consumer.queue.encryptionMasterKey).addSubscription(new SqsSubscription(consumer.queue));
    return Template.fromStack(stack);
  }

  test("the key's policy lets the topic in", () => {
    const template = subscribe((stack) => new Topic(stack, 'Placed', { fifo: true, masterKey: new Key(stack, 'Own') }));
    const [, key] = Object.entries(template.findResources('AWS::KMS::Key')).find(([id]) => id.startsWith('QueueKey'));
    expect(key.Properties.KeyPolicy.Statement).toContainEqual({
      ...fromTopic,
      Action: ['kms:Decrypt', 'kms:GenerateDataKey'],
      Resource: '*',
    });
  });

  test('the topic may live in another stack', () => {
    const template = subscribe((stack) => new Topic(new Stack(stack.node.root, 'Topics'), 'Placed', { fifo: true }));
    template.resourceCountIs('AWS::SNS::Subscription', 1);
  });

  test('the topic cannot share the key, as the manual says', () => {
    const shared = (stack, masterKey) => new Topic(stack, 'Placed', { fifo: true, masterKey });
    expect(() => subscribe(shared)).toThrow(/dependency cycle|circular/i);
  });
});

test("the manual's handler unwraps the envelope with every digit, and dead-letters a bad payload whole, at once", async () => {
  const log = jest.spyOn(console, 'log').mockImplementation(() => {});
  const wrapped = (Message) => JSON.stringify({ Type: 'Notification', Message });
  const bad = [wrapped('not JSON'), wrapped('{"orderId":"3"}'), '{"orderId":4}'];
  const bodies = [wrapped('{"orderId":1}'), ...bad, wrapped('{"orderId":1234567890123456789}')];
  const { messages, deadLetters } = await simulate(
    handler,
    bodies.map((body) => ({ groupId: 'group', body })),
  );

  expect(log.mock.calls.flat()).toEqual(['shipping order 1', 'shipping order 1234567890123456789']);
  expect(deadLetters.map(({ body }) => body)).toEqual(bad);
  expect(messages.map(({ receives }) => receives)).toEqual([1, 1, 1, 1, 1]);
});
