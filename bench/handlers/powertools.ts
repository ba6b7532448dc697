import { processPartialResponse, SqsFifoPartialProcessorAsync } from '@aws-lambda-powertools/batch';
import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import type { SQSHandler, SQSRecord } from 'aws-lambda';
import { work } from './work.js';

const processor = new SqsFifoPartialProcessorAsync();
const logger = new Logger({ serviceName: 'orders' });
const metrics = new Metrics({ namespace: 'bench', serviceName: 'orders' });

/** Like ours, it logs only failures and writes one metrics line. That line has two metrics, where ours has nine. */
export const handler: SQSHandler = async (event, context) => {
  const response = await processPartialResponse(event, ({ body }: SQSRecord) => work(body), processor, {
    context,
    skipGroupOnError: true,
    throwOnFullBatchFailure: false,
  });
  for (const error of processor.errors) logger.warn('a message failed', error);
  metrics.addMetric('Succeeded', MetricUnit.Count, processor.successMessages.length);
  metrics.addMetric('Failed', MetricUnit.Count, processor.failureMessages.length);
  metrics.publishStoredMetrics();
  return response;
};
