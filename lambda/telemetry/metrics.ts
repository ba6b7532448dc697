export const METRIC_NAMESPACE = 'sqs-unjam';
/** The only dimension. Its value is the queue's name. */
export const METRIC_DIMENSION = 'QueueName';
export const METRICS = ['Succeeded', 'Retried', 'DeadLettered', 'Discarded', 'Crashed', 'AwsCallsFailed'] as const;

export type Metric = (typeof METRICS)[number];
type Tally = Record<Metric, number>;

export function emptyTally(): Tally {
  return { Succeeded: 0, Retried: 0, DeadLettered: 0, Discarded: 0, Crashed: 0, AwsCallsFailed: 0 };
}

const CloudWatchMetrics = [
  {
    Namespace: METRIC_NAMESPACE,
    Dimensions: [[METRIC_DIMENSION]],
    Metrics: METRICS.map((Name) => ({ Name, Unit: 'Count' })),
  },
];

/** One line in CloudWatch's embedded metric format. */
export function metricsLine(queueName: string, tally: Tally, now: number): string {
  return JSON.stringify({ _aws: { Timestamp: now, CloudWatchMetrics }, [METRIC_DIMENSION]: queueName, ...tally });
}
