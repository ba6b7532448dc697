import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { type Clock, realClock } from '../../lambda/core/clock.js';
import type { AwsFault } from '../model/faults.js';
import { SqsError } from '../model/sqs-error.js';
import { startDynamoDb } from './server/dynamodb.js';
import { CONTENT_TYPE, close, listen, type Reply } from './server/loopback.js';
import { SqsService } from './server/sqs-service.js';
import type { Input } from './server/wire.js';

export interface Call {
  readonly service: 'sqs' | 'dynamodb';
  /** Such as `SendMessageBatch` or `PutItem`. */
  readonly action: string;
  readonly input: Input & Readonly<Record<string, unknown>>;
}

type Named<Type extends AwsFault> = { readonly type: Type };

/** The simulator's `hang` and `land-late` need no name here: the interceptor resolves never, or late. */
export type Fault =
  /** The call does nothing and fails. The default is `InternalError` with status 500, which the SDK retries. */
  | (Named<'fail'> & { readonly code?: string; readonly status?: number })
  /** The call takes effect, and then the connection breaks. */
  | Named<'lose-reply'>
  /** These entries of an SQS batch come back under `Failed`, and the others take effect. */
  | (Named<'fail-in-part'> & { readonly ids: readonly string[] })
  /** The call does nothing and succeeds with this, such as DynamoDB's `UnprocessedKeys`. */
  | { readonly type: 'reply'; readonly output: object };

/** Sees each call before it runs, and so can count them. To delay the call, resolve late; to hang it, never. */
export type Interceptor = (call: Call) => Fault | undefined | Promise<Fault | undefined>;

export interface ServerOptions {
  /** @default - a free one */
  readonly port?: number;
  readonly clock?: Clock;
}

export interface LocalServer {
  /** For `AWS_ENDPOINT_URL`: SQS and DynamoDB both answer here. */
  readonly endpoint: string;
  readonly sqs: SqsService;
  createLedger(table: string): Promise<void>;
  /** Replaces the interceptor, or with no argument removes it. */
  intercept(interceptor?: Interceptor): void;
  stop(): Promise<void>;
}

const SERVICES = new Map<string | undefined, Call['service']>([
  ['AmazonSQS', 'sqs'],
  ['DynamoDB_20120810', 'dynamodb'],
]);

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

const NOT_SERVED = 'This local endpoint serves only SQS and DynamoDB, in their JSON protocol.';

/** CloudFormation, SNS and STS post a form, and can read an error only in XML. */
const FORM = 'application/x-www-form-urlencoded';
const NOT_SERVED_XML = `<ErrorResponse><Error><Code>UnsupportedOperation</Code><Message>${NOT_SERVED}</Message></Error></ErrorResponse>`;

function success(output: object): Reply {
  return { status: 200, body: JSON.stringify(output) };
}

function failure(status: number, code: string, message: string): Reply {
  const headers = { 'x-amzn-query-error': `${QUERY_CODES[code] ?? code};${status < 500 ? 'Sender' : 'Receiver'}` };
  return { status, headers, body: JSON.stringify({ __type: code, message }) };
}

async function readCall(request: IncomingMessage): Promise<Call> {
  const [prefix, action = ''] = String(request.headers['x-amz-target']).split('.');
  const service = SERVICES.get(prefix);
  if (!service) throw new SqsError('UnsupportedOperation', NOT_SERVED);
  const input = await json(request).catch(() => undefined);
  if (typeof input !== 'object' || !input) throw new SqsError('SerializationException', 'The body is no JSON object.');
  return { service, action, input: input as Call['input'] };
}

/** SQS FIFO and DynamoDB for the real AWS SDK, on one loopback port. */
export async function startServer({ port = 0, clock = realClock }: ServerOptions = {}): Promise<LocalServer> {
  const server = createServer();
  // Node closes an idle connection after 5 s, which now and then breaks a call that has just begun on it.
  server.keepAliveTimeout = 0;
  const endpoint = await listen(server, port);
  const sqs = new SqsService(endpoint, clock);
  const dynamoDb = await startDynamoDb();
  let interceptor: Interceptor | undefined;

  async function perform({ service, action, input }: Call, signal: AbortSignal, fault?: Fault): Promise<Reply> {
    if (fault?.type === 'fail') return failure(fault.status ?? 500, fault.code ?? 'InternalError', 'Injected fault.');
    if (fault?.type === 'reply') return success(fault.output);
    if (service === 'dynamodb') return dynamoDb.handle(action, input);
    const refused = fault?.type === 'fail-in-part' ? fault.ids : [];
    return success(await sqs.handle(action, input, { signal, refused }));
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.headers['content-type']?.startsWith(FORM)) return void response.writeHead(400).end(NOT_SERVED_XML);
    const hangUp = new AbortController();
    response.on('close', () => response.writableEnded || hangUp.abort());
    let fault: Fault | undefined;
    let reply: Reply;
    try {
      const call = await readCall(request);
      fault = await interceptor?.(call);
      reply = await perform(call, hangUp.signal, fault);
    } catch (error) {
      if (error instanceof SqsError) reply = failure(400, error.name, error.message);
      else reply = failure(500, 'InternalError', String(error));
    }
    response.setHeader('date', new Date(clock.now()).toUTCString());
    if (fault?.type === 'lose-reply') response.destroy();
    else response.writeHead(reply.status, { 'content-type': CONTENT_TYPE, ...reply.headers }).end(reply.body);
  }

  server.on('request', answer);
  return {
    endpoint,
    sqs,
    createLedger: dynamoDb.createLedger,
    intercept(next) {
      interceptor = next;
    },
    async stop() {
      await Promise.all([close(server), dynamoDb.stop()]);
    },
  };
}
