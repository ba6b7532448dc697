import { AlarmStatusWidget, Dashboard, GraphWidget, type IMetric, Metric, Stats } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { METRIC_DIMENSION, METRIC_NAMESPACE, METRICS } from '../../lambda/telemetry/metrics.js';
import { type Alarms, EACH_MINUTE, type Watched } from './alarms.js';

const GRID_WIDTH = 24;

const graph = (title: string, ...left: IMetric[]) => new GraphWidget({ title, left, width: GRID_WIDTH / 3 });

export function createDashboard(scope: Construct, { queue, function: fn }: Watched, alarms: Alarms): Dashboard {
  const outcomes = METRICS.map(
    (metricName) =>
      new Metric({
        namespace: METRIC_NAMESPACE,
        metricName,
        dimensionsMap: { [METRIC_DIMENSION]: queue.queueName },
        statistic: Stats.SUM,
        ...EACH_MINUTE,
      }),
  );
  return new Dashboard(scope, 'Dashboard', {
    widgets: [
      [new AlarmStatusWidget({ title: 'Alarms', alarms: Object.values(alarms), width: GRID_WIDTH })],
      [
        graph('Outcomes', ...outcomes),
        graph(
          'Queue',
          queue.metricApproximateNumberOfMessagesVisible({ ...EACH_MINUTE, label: 'Waiting' }),
          queue.metricApproximateNumberOfMessagesNotVisible({ ...EACH_MINUTE, label: 'In flight' }),
        ),
        graph('Dead letters', alarms.deadLetters.metric),
      ],
      [
        graph('Age of the oldest message', alarms.oldestMessage.metric),
        graph('Invocations', fn.metricInvocations(EACH_MINUTE), alarms.errors.metric, alarms.throttles.metric),
        graph(
          'Duration',
          ...[Stats.p(50), Stats.MAXIMUM].map((statistic) =>
            fn.metricDuration({ ...EACH_MINUTE, statistic, label: statistic }),
          ),
        ),
      ],
    ],
  });
}
