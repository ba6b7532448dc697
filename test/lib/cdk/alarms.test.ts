import { Duration } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { FifoConsumer } from 'sqs-unjam/cdk';
import { emptyTally, metricsLine } from '../../../lambda/telemetry/metrics.js';
import { build, ENTRY, synth, warningsOf } from './support.js';

describe('by default', () => {
  const { stack, consumer, resource, all } = synth();
  const alarm = (name) => resource(consumer.alarms[name]).Properties;
  const onQueue = (queue) => [{ Name: 'QueueName', Value: stack.resolve(queue.queueName) }];

  test('one dead letter alarms, also while it is being listed', () => {
    const Dimensions = onQueue(consumer.deadLetterQueue);
    expect(alarm('deadLetters')).toMatchObject({
      Threshold: 1,
      ComparisonOperator: 'GreaterThanOrEqualToThreshold',
      Metrics: [
        { Expression: 'visible + notVisible' },
        { MetricStat: { Metric: { MetricName: 'ApproximateNumberOfMessagesVisible', Dimensions } } },
        { MetricStat: { Metric: { MetricName: 'ApproximateNumberOfMessagesNotVisible', Dimensions } } },
      ],
    });
  });

  test('a message 15 minutes old alarms, and so does one error or throttle', () => {
    const Dimensions = onQueue(consumer.queue);
    expect(alarm('oldestMessage')).toMatchObject({
      MetricName: 'ApproximateAgeOfOldestMessage',
      Threshold: 900,
      Dimensions,
    });
    expect(alarm('errors')).toMatchObject({ MetricName: 'Errors', Threshold: 1 });
    expect(alarm('throttles')).toMatchObject({ MetricName: 'Throttles', Threshold: 1 });
  });

  test.each([
    ['deadLetters', ['dlq list', 'dlq redrive']],
    ['oldestMessage', ['status', 'doctor']],
    ['errors', ['doctor']],
    ['throttles', ['doctor']],
  ])('the %s alarm says to run %j on the source queue', (name, commands) => {
    const { Ref } = stack.resolve(consumer.queue.queueUrl);
    const text = alarm(name)
      .AlarmDescription['Fn::Join'][1].map((part) => part.Ref ?? part)
      .join('');
    for (const command of commands) expect(text).toContain(`"unjam ${command} --queue-url ${Ref}"`);
  });

  test('an idle consumer is not in alarm, and there is no dashboard', () => {
    expect(all('AWS::CloudWatch::Alarm').map((each) => each.TreatMissingData)).toEqual(Array(4).fill('notBreaching'));
    expect(all('AWS::CloudWatch::Dashboard')).toEqual([]);
  });
});

test.each([
  ['well before a short retention ends', { retentionPeriod: Duration.minutes(20) }, 300],
  ['later than one crash would delay a message', { timeout: Duration.minutes(15) }, 10_800],
  ['when the user says', { oldestMessageAlarmAge: Duration.hours(2) }, 7200],
])('the age alarm fires %s', (_, props, threshold) => {
  const { consumer, resource } = synth(props);
  expect(resource(consumer.alarms.oldestMessage).Properties.Threshold).toBe(threshold);
});

test('an age that no message can reach, or that an empty queue has, is refused', () => {
  expect(() => build({ oldestMessageAlarmAge: Duration.seconds(0) })).toThrow(/\(0 s\) is always reached/);
  expect(() => build({ oldestMessageAlarmAge: Duration.days(14) })).toThrow(/\(1209600 s\) is never reached/);
});

describe('alarmTopic', () => {
  const forAlarms = (statements) =>
    statements.filter(({ Principal }) => Principal.Service === 'cloudwatch.amazonaws.com');

  test("hears of every alarm, and keeps SNS's default policy", () => {
    const { all } = synth((stack) => ({ alarmTopic: new Topic(stack, 'Pager') }));
    const actions = all('AWS::CloudWatch::Alarm').map(({ AlarmActions }) => AlarmActions);
    expect(actions).toEqual(Array(4).fill([{ Ref: expect.stringMatching(/^Pager/) }]));
    expect(all('AWS::SNS::TopicPolicy')).toEqual([]);
  });

  test('with its own policy and key lets the alarms in, once, however many consumers share it', () => {
    let alarmTopic;
    const { stack } = build((stack) => {
      alarmTopic = new Topic(stack, 'Pager', { enforceSSL: true, masterKey: new Key(stack, 'Key') });
      return { alarmTopic };
    });
    new FifoConsumer(stack, 'Refunds', { entry: ENTRY, alarmTopic });
    const only = (type) => Object.values(Template.fromStack(stack).findResources(type))[0].Properties;
    expect(forAlarms(only('AWS::SNS::TopicPolicy').PolicyDocument.Statement)).toMatchObject([
      { Action: 'sns:Publish' },
    ]);
    expect(forAlarms(only('AWS::KMS::Key').KeyPolicy.Statement)).toMatchObject([
      { Action: ['kms:Decrypt', 'kms:GenerateDataKey*'] },
    ]);
  });

  test('draws a warning if it is a FIFO topic', () => {
    const { consumer } = build((stack) => ({ alarmTopic: new Topic(stack, 'Pager', { fifo: true }) }));
    expect(warningsOf(consumer)).toEqual([expect.stringContaining('sqs-unjam:fifo-alarm-topic')]);
  });

  test('with a key whose policy cannot be changed draws a warning', () => {
    const { consumer } = build((stack) => ({
      alarmTopic: new Topic(stack, 'Pager', { masterKey: Alias.fromAliasName(stack, 'Key', 'alias/aws/sns') }),
    }));
    expect(warningsOf(consumer)).toEqual([expect.stringContaining('sqs-unjam:imported-key-alarms')]);
  });
});

test('the dashboard graphs each metric under the names that the handler writes', () => {
  const { all } = synth({ dashboard: true });
  const [{ DashboardBody }] = all('AWS::CloudWatch::Dashboard');
  const body = DashboardBody['Fn::Join'][1].map((part) => part['Fn::GetAtt']?.[1] ?? part.Ref ?? part).join('');
  const outcomes = JSON.parse(body).widgets.find(({ properties }) => properties.title === 'Outcomes');

  const [written] = JSON.parse(metricsLine('QueueName', emptyTally(), 0))._aws.CloudWatchMetrics;
  expect(outcomes.properties.metrics.map((metric) => metric.slice(0, 4))).toEqual(
    written.Metrics.map(({ Name }) => [written.Namespace, Name, ...written.Dimensions[0], 'QueueName']),
  );
});
