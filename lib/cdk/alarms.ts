import { Duration } from 'aws-cdk-lib';
import { Alarm, ComparisonOperator, type IMetric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { Limits } from './limits.js';
import { letAlarmsPublish } from './permissions.js';
import type { FifoConsumerProps } from './props.js';
import { refuse, warn } from './report.js';
import { known, secondsOf } from './values.js';

export interface Alarms {
  /** The dead-letter queue has a message. */
  readonly deadLetters: Alarm;
  /** A group is stuck, or the consumer is behind. */
  readonly oldestMessage: Alarm;
  /** An invocation crashed or timed out. A message that merely fails is not a function error. */
  readonly errors: Alarm;
  /** Lambda refused an invocation for lack of concurrency. */
  readonly throttles: Alarm;
}

export interface Watched {
  readonly queue: IQueue;
  readonly deadLetterQueue: IQueue;
  readonly function: IFunction;
}

export const EACH_MINUTE = { period: Duration.minutes(1) };

/** Well past the default retries, which take about two minutes. */
const STUCK_SECONDS = 900;

function oldestMessageSeconds(scope: Construct, props: FifoConsumerProps, limits: Limits): number {
  const retention = known(limits.retentionSeconds) ?? Number.POSITIVE_INFINITY;
  const given = secondsOf(scope, props, 'oldestMessageAlarmAge');
  if (given === undefined) {
    // One crash delays its batch by a visibility timeout. The errors alarm reports that, so this one waits for two.
    const stuck = Math.max(STUCK_SECONDS, 2 * (known(limits.visibilityTimeoutSeconds) ?? 0));
    return Math.min(stuck, Math.floor(retention / 4));
  }
  if (known(given) === 0) refuse(scope, 'oldestMessageAlarmAge (0 s) is always reached. Set it to 1 s or more.');
  if ((known(given) ?? 0) >= retention) {
    refuse(
      scope,
      `oldestMessageAlarmAge (${given} s) is never reached. Set it below retentionPeriod (${retention} s).`,
    );
  }
  return given;
}

export function createAlarms(scope: Construct, props: FifoConsumerProps, limits: Limits, watched: Watched): Alarms {
  const { queue, deadLetterQueue, function: fn } = watched;
  // Not `npx unjam`: outside a project that has this package, npx would fetch whatever has that name on npm.
  const run = (command: string): string => `"unjam ${command} --queue-url ${queue.queueUrl}"`;
  const alarm = (id: string, metric: IMetric, threshold: number, alarmDescription: string): Alarm => {
    const created = new Alarm(scope, id, {
      metric,
      threshold,
      alarmDescription,
      evaluationPeriods: 5,
      datapointsToAlarm: 1,
      comparisonOperator: ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      // An idle queue or function publishes no metrics.
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    if (props.alarmTopic) created.addAlarmAction(new SnsAction(props.alarmTopic));
    return created;
  };
  if (props.alarmTopic) letAlarmsPublish(scope, props.alarmTopic);
  if (props.alarmTopic?.fifo) {
    warn(
      scope,
      'fifo-alarm-topic',
      'alarmTopic is a FIFO topic, which needs a group id that an alarm cannot give. Use a standard topic.',
    );
  }

  return {
    deadLetters: alarm(
      'DeadLettersAlarm',
      // Visible and in flight together, so that listing the dead letters does not clear the alarm.
      deadLetterQueue.metricApproximateNumberOfMessagesOutstanding(EACH_MINUTE),
      1,
      `Dead letters are waiting. See why with ${run('dlq list')}, mend the cause, then run ${run('dlq redrive')}.`,
    ),
    oldestMessage: alarm(
      'OldestMessageAlarm',
      queue.metricApproximateAgeOfOldestMessage(EACH_MINUTE),
      oldestMessageSeconds(scope, props, limits),
      `A message has waited too long: its group is stuck, or the consumer is behind. Run ${run('status')}, then ${run('doctor')}.`,
    ),
    errors: alarm(
      'ErrorsAlarm',
      fn.metricErrors(EACH_MINUTE),
      1,
      `The function ${fn.functionName} crashed, timed out or could not start. Read its log, then run ${run('doctor')}.`,
    ),
    throttles: alarm(
      'ThrottlesAlarm',
      fn.metricThrottles(EACH_MINUTE),
      1,
      `Lambda is throttling ${fn.functionName}, which spends its messages' receives. Run ${run('doctor')}.`,
    ),
  };
}
