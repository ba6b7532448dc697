import type { IncomingMessage } from 'node:http';

export interface Reply {
  readonly status: number;
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export const CONTENT_TYPE = 'application/x-amz-json-1.0';

/** SQS gives some errors a second, older name, which the SDK shows as `Code`. */
const QUERY_CODES: Readonly<Record<string, string>> = {
  QueueDoesNotExist: 'AWS.SimpleQueueService.NonExistentQueue',
  QueueNameExists: 'QueueAlreadyExists',
  BatchEntryIdsNotDistinct: 'AWS.SimpleQueueService.BatchEntryIdsNotDistinct',
  BatchRequestTooLong: 'AWS.SimpleQueueService.BatchRequestTooLong',
  EmptyBatchRequest: 'AWS.SimpleQueueService.EmptyBatchRequest',
  InvalidBatchEntryId: 'AWS.SimpleQueueService.InvalidBatchEntryId',
  TooManyEntriesInBatchRequest: 'AWS.SimpleQueueService.TooManyEntriesInBatchRequest',
  UnsupportedOperation: 'AWS.SimpleQueueService.UnsupportedOperation',
};

/** Ends each error about something that the local endpoint lacks. */
export const WAY_OUT =
  "To send a handler's own AWS calls elsewhere, such as to LocalStack, start unjam dev with --aws-endpoint URL.";

export function success(output: object): Reply {
  return { status: 200, body: JSON.stringify(output) };
}

export function failure(status: number, code: string, message: string): Reply {
  const queryError = `${QUERY_CODES[code] ?? code};${status < 500 ? 'Sender' : 'Receiver'}`;
  const headers = { 'x-amzn-errortype': code, 'x-amzn-query-error': queryError };
  return { status, headers, body: JSON.stringify({ __type: code, message }) };
}

/** An error for a call to any service, in the form that its client can read. */
export function refusal({ headers }: IncomingMessage, code: string, message: string): Reply {
  const xml = `<Error><Code>${code}</Code><Message>${message.replace(/[<&]/g, ' ')}</Message></Error>`;
  if (headers.authorization?.includes('/s3/aws4_request')) return { status: 400, body: xml };
  // CloudFormation, SNS and STS post a form.
  const isForm = headers['content-type']?.startsWith('application/x-www-form-urlencoded');
  return isForm ? { status: 400, body: `<ErrorResponse>${xml}</ErrorResponse>` } : failure(400, code, message);
}
