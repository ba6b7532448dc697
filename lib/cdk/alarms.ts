import { Alarm, ComparisonOperator, type IMetric, Stats, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { NodejsFunction } from 'aws-cdk-lib/aws-lambda-nodejs';
import type { Construct } from 'constructs';
import { SQS } from '../../lambda/core/sqs.js';
import { HIGHEST_FLOOR_SECONDS, HOLD_SECONDS } from '../../lambda/policy/waits.js';
import { longestHoldWaitSeconds } from '../audit/longest-waits.js';
import type { Limits } from './limits.js';
import { EACH_MINUTE, handlerMetric } from './metrics.js';
import { letAlarmsPublish } from './permissions.js';
import type { FifoConsumerProps } from './props.js';
import { refuse, warn } from './report.js';
import type { Storage } from './storage.js';
import { known, secondsOf } from './values.js';

export interface Alarms {
  /** The dead-letter queue has a message. */
  readonly deadLetters: Alarm;
  /** A group is held, and waits for an operator. */
  readonly held: Alarm;
  /** Every run fails, and messages are being spared. */
  readonly outage: Alarm;
  /** A group is stuck, or the consumer is behind. */
  readonly oldestMessage: Alarm;
  /** The same by the handler's own measure, since SQS may leave out a message that keeps being received. */
  readonly messageAge: Alarm;
  /** The queue nears the length beyond which SQS does not look for a free group. */
  readonly backlog: Alarm;
  /** The handler could not reach the ledger or a queue. */
  readonly awsCalls: Alarm;
  /** An invocation crashed or timed out. A message that merely fails is not a function error. */
  readonly errors: Alarm;
  /** Lambda refused an invocation for lack of concurrency. */
  readonly throttles: Alarm;
  /** Lambda took the function for a loop, and dropped an invocation. */
  readonly recursion: Alarm;
}

export interface Watched extends Storage {
  readonly function: NodejsFunction;
}

interface AlarmSpec {
  readonly metric: IMetric;
  /** @default 1 */
  readonly threshold?: number;
  /** How long one breaching minute keeps the alarm on. */
  readonly minutes?: number;
  readonly description: string;
}

const USUAL_MINUTES = 5;
/** CloudWatch's limit for an alarm whose period is a minute. */
const MOST_MINUTES = 1_440;
const BACKLOG_MESSAGES = 100_000;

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

/**
 * The handler reports a waiting message only when it receives it, so an alarm must outlast the wait or it would clear
 * and fire again each time. A throttle or a crash can add a visibility timeout: 60 + 3 + 5 minutes for a default hold.
 */
function minutesToOutlast(waitSeconds: number, limits: Limits): number {
  const late = known(limits.visibilityTimeoutSeconds) ?? 0;
  return Math.min(Math.ceil((waitSeconds + late) / 60) + USUAL_MINUTES, MOST_MINUTES);
}

function holdMinutes(limits: Limits): number {
  const { maxConcurrency: _, ...others } = limits;
  const isKnown = Object.values(others).every((value) => known(value) !== undefined);
  return minutesToOutlast(isKnown ? longestHoldWaitSeconds(limits) : SQS.visibilitySeconds, limits);
}

function createAlarm(scope: Construct, { alarmTopic }: FifoConsumerProps, id: string, spec: AlarmSpec): Alarm {
  const alarm = new Alarm(scope, id, {
    metric: spec.metric,
    threshold: spec.threshold ?? 1,
    alarmDescription: spec.description,
    evaluationPeriods: spec.minutes ?? USUAL_MINUTES,
    datapointsToAlarm: 1,
    comparisonOperator: ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
    // An idle queue or function publishes no metrics.
    treatMissingData: TreatMissingData.NOT_BREACHING,
  });
  if (alarmTopic) alarm.addAlarmAction(new SnsAction(alarmTopic));
  return alarm;
}

export function createAlarms(scope: Construct, props: FifoConsumerProps, limits: Limits, watched: Watched): Alarms {
  if (props.alarmTopic) letAlarmsPublish(scope, props.alarmTopic);
  if (props.alarmTopic?.fifo) {
    warn(
      scope,
      'fifo-alarm-topic',
      'alarmTopic is a FIFO topic, which needs a group id that an alarm cannot give. Use a standard topic.',
    );
  }

  const { queue, deadLetterQueue, ledger, function: fn } = watched;
  const alarm = (id: string, spec: AlarmSpec): Alarm => createAlarm(scope, props, id, spec);
  // Not `npx unjam`: outside a project that has this package, npx would fetch whatever has that name on npm.
  const run = (command: string): string =>
    `"unjam ${command} --queue-url ${queue.queueUrl} --ledger-table ${ledger.tableName}"`;
  const tooOld = {
    threshold: oldestMessageSeconds(scope, props, limits),
    description: `A message has waited too long: its group is stuck, or the consumer is behind. Run ${run('status')}, then ${run('doctor')}.`,
  };

  return {
    deadLetters: alarm('DeadLettersAlarm', {
      // Visible and in flight together, so that listing the dead letters does not clear the alarm.
      metric: deadLetterQueue.metricApproximateNumberOfMessagesOutstanding(EACH_MINUTE),
      description: `Dead letters are waiting. See their causes with ${run('dlq summary')}. Mend one, and redrive it with the filter that the summary prints.`,
    }),
    held: alarm('HeldAlarm', {
      metric: handlerMetric(queue, 'Held'),
      minutes: holdMinutes(limits),
      description: `A group is held, and nothing in it runs until you retry or skip its first message. Run ${run('groups')}.`,
    }),
    outage: alarm('OutageAlarm', {
      metric: handlerMetric(queue, 'Spared'),
      minutes: minutesToOutlast(HIGHEST_FLOOR_SECONDS, limits),
      description: `Every run fails, so messages wait and are not dead-lettered. See the errors with ${run('status')}. If the messages are at fault after all, run ${run('outage dismiss')}.`,
    }),
    oldestMessage: alarm('OldestMessageAlarm', {
      ...tooOld,
      metric: queue.metricApproximateAgeOfOldestMessage(EACH_MINUTE),
    }),
    messageAge: alarm('MessageAgeAlarm', {
      ...tooOld,
      metric: handlerMetric(queue, 'MessageAge'),
      minutes: minutesToOutlast(HOLD_SECONDS, limits),
    }),
    backlog: alarm('BacklogAlarm', {
      metric: queue.metricApproximateNumberOfMessagesOutstanding(EACH_MINUTE),
      threshold: BACKLOG_MESSAGES,
      description: `The queue nears 120,000 messages. SQS looks no further for a free group, so stuck groups will hide the others. Run ${run('groups')}.`,
    }),
    awsCalls: alarm('AwsCallsAlarm', {
      metric: handlerMetric(queue, 'AwsCallsFailed'),
      minutes: minutesToOutlast(0, limits),
      description: `The function ${fn.functionName} cannot reach its ledger or a queue, so a failed message blocks its group. Read the aws-fault lines in its log, then run ${run('doctor')}.`,
    }),
    errors: alarm('ErrorsAlarm', {
      metric: fn.metricErrors(EACH_MINUTE),
      description: `The function ${fn.functionName} crashed, timed out or could not start. Read its log, then run ${run('doctor')}.`,
    }),
    throttles: alarm('ThrottlesAlarm', {
      metric: fn.metricThrottles(EACH_MINUTE),
      description: `Lambda is throttling ${fn.functionName}, which spends its messages' receives. Run ${run('doctor')}.`,
    }),
    recursion: alarm('RecursionAlarm', {
      metric: fn.metric('RecursiveInvocationsDropped', { ...EACH_MINUTE, statistic: Stats.SUM }),
      description: `Lambda took ${fn.functionName} for a loop, and does not run some messages. If it is meant to send to its own queue, set recursiveLoop to ALLOW. Run ${run('status')}.`,
    }),
  };
}
