import { CfnParameter, Duration } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { FifoConsumer } from 'sqs-unjam/cdk';
import { metricsLine } from '../../../lambda/telemetry/metrics.js';
import { fail, group, story } from '../../support/stories.js';
import { build, ENTRY, synth, warningsOf } from './support.js';

const [written] = JSON.parse(metricsLine('QueueName', {}, 0))._aws.CloudWatchMetrics;

describe('by default', () => {
  const { stack, consumer, resource, all } = synth();
  const alarm = (name) => resource(consumer.alarms[name]).Properties;
  const onQueue = (queue) => [{ Name: 'QueueName', Value: stack.resolve(queue.queueName) }];

  test('one dead letter alarms, also while it is being listed, and during the 15 minutes that SQS may take to report it', () => {
    const Dimensions = onQueue(consumer.deadLetterQueue);
    expect(alarm('deadLetters')).toMatchObject({
      Threshold: 1,
      ComparisonOperator: 'GreaterThanOrEqualToThreshold',
      EvaluationPeriods: 20,
      Metrics: [
        { Expression: 'visible + notVisible + sent' },
        { MetricStat: { Metric: { MetricName: 'ApproximateNumberOfMessagesVisible', Dimensions } } },
        { MetricStat: { Metric: { MetricName: 'ApproximateNumberOfMessagesNotVisible', Dimensions } } },
        { MetricStat: { Metric: { MetricName: 'DeadLettered', Dimensions: onQueue(consumer.queue) }, Stat: 'Sum' } },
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
    ['held', 'Held', 'Sum', 1, 68],
    ['outage', 'Spared', 'Sum', 1, 23],
    ['awsCalls', 'AwsCallsFailed', 'Sum', 1, 8],
    ['messageAge', 'MessageAge', 'Maximum', 900, 68],
  ])(
    "the %s alarm fires in the first minute of the handler's %s",
    (name, MetricName, Statistic, Threshold, minutes) => {
      expect(written.Metrics.map(({ Name }) => Name)).toContain(MetricName);
      expect(alarm(name)).toMatchObject({
        Namespace: written.Namespace,
        Dimensions: onQueue(consumer.queue),
        MetricName,
        Statistic,
        Threshold,
        Period: 60,
        DatapointsToAlarm: 1,
        EvaluationPeriods: minutes,
      });
    },
  );

  test("a backlog alarms before it fills SQS's look-ahead, and so does one invocation that is taken for a loop", () => {
    const counted = { MetricStat: { Metric: { Dimensions: onQueue(consumer.queue) } } };
    expect(alarm('backlog')).toMatchObject({
      Threshold: 100_000,
      Metrics: [{ Expression: 'visible + notVisible' }, counted, counted],
    });
    expect(alarm('recursion')).toMatchObject({
      Namespace: 'AWS/Lambda',
      MetricName: 'RecursiveInvocationsDropped',
      Threshold: 1,
    });
  });

  test.each([
    ['held', ['groups']],
    ['outage', ['status', 'outage dismiss']],
    ['backlog', ['groups']],
    ['deadLetters', ['dlq summary', 'groups']],
    ['oldestMessage', ['status', 'doctor']],
    ['errors', ['doctor']],
    ['throttles', ['doctor']],
  ])('the %s alarm says to run %j on the source queue', (name, commands) => {
    const { Ref } = stack.resolve(consumer.queue.queueUrl);
    const text = alarm(name)
      .AlarmDescription['Fn::Join'][1].map((part) => part.Ref ?? part)
      .join('');
    for (const command of commands) {
      const table = ` --ledger-table ${stack.resolve(consumer.ledger.tableName).Ref}`;
      expect(text).toContain(`"unjam ${command} --queue-url ${Ref}${table}"`);
    }
  });

  test('an idle consumer is not in alarm, and there is no dashboard', () => {
    expect(all('AWS::CloudWatch::Alarm').map((each) => each.TreatMissingData)).toEqual(Array(10).fill('notBreaching'));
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

test.each([
  [30, 6],
  [900, 20],
])(
  'with a timeout of %i s, the errors alarm looks back %i minutes, to before the invocation began',
  (seconds, minutes) => {
    const { consumer, resource } = synth({ timeout: Duration.seconds(seconds) });
    expect(resource(consumer.alarms.errors).Properties.EvaluationPeriods).toBe(minutes);
  },
);

test("each description fits CloudWatch's 1,024 characters, with the longest names that a queue and a function have", () => {
  const longest = {
    Queue: `https://sqs.ap-southeast-2.amazonaws.com/111111111111/${'q'.repeat(80)}`,
    // CloudFormation's name for the table: the stack's, the logical id and a suffix.
    Ledger: 't'.repeat(128),
    Function: 'f'.repeat(64),
  };
  for (const { AlarmDescription } of synth().all('AWS::CloudWatch::Alarm')) {
    const parts = AlarmDescription['Fn::Join'][1].map((part) => (part.Ref ? longest[part.Ref.slice(6, -8)] : part));
    expect(parts.join('').length).toBeLessThanOrEqual(1024);
  }
});

const unknownReceives = (stack) => ({
  maxReceiveCount: new CfnParameter(stack, 'Receives', { type: 'Number' }).valueAsNumber,
});

test.each([
  ['few receives make a hold wait longer', { maxReceiveCount: 100 }, 638],
  ['the receives are unknown', unknownReceives, 728],
  [
    "CloudWatch's limit of a day is reached",
    (stack) => ({ ...unknownReceives(stack), visibilityTimeout: Duration.hours(12) }),
    1440,
  ],
])('the held alarm stays on between receives when %s', (_, props, minutes) => {
  const { consumer, resource } = synth(props);
  expect(resource(consumer.alarms.held).Properties.EvaluationPeriods).toBe(minutes);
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
    expect(actions).toEqual(Array(10).fill([{ Ref: expect.stringMatching(/^Pager/) }]));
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

describe('the dashboard', () => {
  const [{ DashboardBody }] = synth({ dashboard: true }).all('AWS::CloudWatch::Dashboard');
  const body = DashboardBody['Fn::Join'][1].map((part) => part['Fn::GetAtt']?.[1] ?? part.Ref ?? part).join('');
  const widgets = JSON.parse(body).widgets.map(({ properties }) => properties);

  test('graphs each metric under the names that the handler writes', () => {
    const graphed = widgets.flatMap(({ metrics = [] }) => metrics).filter(([space]) => space === written.Namespace);
    expect(graphed.map((metric) => metric.slice(1, 4))).toEqual(
      written.Metrics.map(({ Name }) => [Name, ...written.Dimensions[0], 'QueueName']),
    );
  });

  test.each([
    ['Held groups', { attempts: 1, whenExhausted: 'hold' }, ['error', 'groupId', 'message', 'waitSeconds']],
    ['Waiting groups', { attempts: 2 }, ['error', 'groupId', 'message', 'waitSeconds']],
    ['Dead letters by reason', { attempts: 1 }, ['reason']],
    ['Dead letters by cause', { attempts: 1 }, ['error', 'reason']],
  ])(
    "queries the function's log for %s, by an event and fields that the handler writes",
    async (title, options, fields) => {
      const { query } = widgets.find((widget) => widget.title === title);
      const { logged } = await story(group('a', 1), { a1: () => fail() }, options);
      const [line] = logged(query.match(/^SOURCE 'OrdersLogs\w+' \| filter event = '(.*?)'/)[1]);
      const named = Object.keys(line).filter((name) => line[name] && name !== 'event' && query.match(`\\b${name}\\b`));
      expect(named.sort()).toEqual(fields);
    },
  );
});
