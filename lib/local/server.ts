import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { type Clock, realClock } from '../../lambda/core/clock.js';
import type { AwsFault } from '../model/faults.js';
import { SqsError } from '../model/sqs-error.js';
import { type Call, readCall } from './server/calls.js';
import { type DynamoDb, startDynamoDb } from './server/dynamodb.js';
import { forward } from './server/forward.js';
import { LambdaService } from './server/lambda-service.js';
import { close, listen } from './server/loopback.js';
import { CONTENT_TYPE, failure, type Reply, refusal, success, WAY_OUT } from './server/replies.js';
import { SqsService } from './server/sqs-service.js';
import { STS_SERVICE } from './server/sts-service.js';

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
  /** Gets each call that is not about a queue, a ledger or a mapping of this server. */
  readonly awsEndpoint?: URL;
}

export interface LocalServer {
  /** For `AWS_ENDPOINT_URL`: SQS, DynamoDB, Lambda and STS all answer here. */
  readonly endpoint: string;
  readonly sqs: SqsService;
  readonly lambda: LambdaService;
  readonly createLedger: DynamoDb['createLedger'];
  /** Replaces the interceptor, or with no argument removes it. */
  intercept(interceptor?: Interceptor): void;
  stop(): Promise<void>;
}

const NOT_SERVED = `This local endpoint serves only SQS and DynamoDB, and its own Lambda mapping. ${WAY_OUT}`;

/** SQS FIFO, DynamoDB and event source mappings for the real AWS SDK, on one loopback port. */
export async function startServer(options: ServerOptions = {}): Promise<LocalServer> {
  const { port = 0, clock = realClock, awsEndpoint } = options;
  const server = createServer();
  const endpoint = await listen(server, port);
  const services = {
    sqs: new SqsService(endpoint, clock),
    dynamodb: await startDynamoDb(),
    lambda: new LambdaService(),
    sts: STS_SERVICE,
  };
  const { sqs, dynamodb, lambda } = services;
  let interceptor: Interceptor | undefined;

  async function perform({ service, action, input }: Call, signal: AbortSignal, fault?: Fault): Promise<Reply> {
    if (fault?.type === 'fail') return failure(fault.status ?? 500, fault.code ?? 'InternalError', 'Injected fault.');
    if (fault?.type === 'reply') return success(fault.output);
    if (service !== 'sqs') return services[service].handle(action, input);
    const refused = fault?.type === 'fail-in-part' ? fault.ids : [];
    return success(await sqs.handle(action, input, { signal, refused }));
  }

  /** Gives `undefined` if the request has been dealt with in another way. */
  async function replyTo(request: IncomingMessage, response: ServerResponse): Promise<Reply | undefined> {
    const hangUp = new AbortController();
    response.on('close', () => response.writableEnded || hangUp.abort());
    const body = await buffer(request);
    const call = readCall(request, body);
    if (awsEndpoint && !(call && services[call.service].owns(call.input))) {
      return forward(request, body, response, awsEndpoint).then(
        () => undefined,
        ({ message, code }) =>
          refusal(request, 'EndpointUnreachable', `--aws-endpoint ${awsEndpoint.origin} failed: ${message || code}`),
      );
    }
    if (!call) return refusal(request, 'UnsupportedOperation', NOT_SERVED);

    const fault = await interceptor?.(call);
    const reply = await perform(call, hangUp.signal, fault).catch(toReply);
    return fault?.type === 'lose-reply' ? void response.destroy() : reply;
  }

  server.on('request', async (request, response) => {
    const reply = await replyTo(request, response).catch(toReply);
    const headers = { 'content-type': CONTENT_TYPE, date: new Date(clock.now()).toUTCString(), ...reply?.headers };
    if (reply) response.writeHead(reply.status, headers).end(reply.body);
  });
  return {
    endpoint,
    sqs,
    lambda,
    createLedger: dynamodb.createLedger,
    intercept(next) {
      interceptor = next;
    },
    async stop() {
      lambda.stop();
      await Promise.all([close(server), dynamodb.stop()]);
    },
  };
}

function toReply(error: unknown): Reply {
  if (error instanceof SqsError) return failure(400, error.name, error.message);
  return failure(500, 'InternalError', String(error));
}
