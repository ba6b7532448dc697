import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';

type Handler = (event: SQSEvent, context: Context) => Promise<SQSBatchResponse>;

/** The line that is logged for each invocation. With its handles, a test can end the batch's wait. */
export interface Received {
  readonly numbers: number[];
  readonly receives: number;
  readonly receiptHandles: string[];
}

export function loggingBatches(handler: Handler): Handler {
  return async (event, context) => {
    const response = await handler(event, context);
    const received: Received = {
      numbers: event.Records.map(({ body }) => JSON.parse(body).number),
      receives: Number(event.Records[0]?.attributes.ApproximateReceiveCount),
      receiptHandles: event.Records.map(({ receiptHandle }) => receiptHandle),
    };
    console.log(JSON.stringify({ received }));
    return response;
  };
}

export function ship({ messageId, body }: SQSRecord, attempt?: number): void {
  const { number, fail } = JSON.parse(body);
  console.log(JSON.stringify({ message: 'shipping', messageId, number, attempt }));
  if (fail === 'always') throw new Error(`order ${number} asked to fail`);
}
