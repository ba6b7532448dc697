import { processPartialResponse, SqsFifoPartialProcessorAsync } from '@aws-lambda-powertools/batch';
import type { SQSRecord } from 'aws-lambda';
import { loggingBatches, ship } from './shipping.js';

const processor = new SqsFifoPartialProcessorAsync();

export const handler = loggingBatches((event, context) =>
  processPartialResponse(event, async (record: SQSRecord) => ship(record), processor, {
    context,
    throwOnFullBatchFailure: false,
  }),
);
