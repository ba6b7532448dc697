import { Duration } from 'aws-cdk-lib';
import { Metric, Stats } from 'aws-cdk-lib/aws-cloudwatch';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type Metric as MetricName } from '../../lambda/telemetry/metrics.js';

export const EACH_MINUTE = { period: Duration.minutes(1) };

/** One of the metrics that the handler prints. */
export function handlerMetric(queue: IQueue, metricName: MetricName): Metric {
  return new Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { [METRIC_DIMENSION]: queue.queueName },
    statistic: metricName === 'MessageAge' ? Stats.MAXIMUM : Stats.SUM,
    ...EACH_MINUTE,
  });
}
