/**
 * One Lambda execution environment, as a program. It imports only Node's own modules; compile it and run
 *
 *     node runtime-child.js REQUEST_FD REPLY_FD
 *
 * The arguments are inherited file descriptors in blocking mode: two pipes, or one socket named twice. Standard output
 * and error are the function's log. The environment is Lambda's: LAMBDA_TASK_ROOT and _HANDLER (`index.handler`), and
 * optionally AWS_LAMBDA_FUNCTION_MEMORY_SIZE (enforced), AWS_LAMBDA_FUNCTION_NAME and the like.
 *
 * Each direction carries one JSON object a line:
 *
 *     <- {"type":"ready"}                                       once, when the handler has loaded
 *     -> {"requestId":"…","functionArn":"…","deadline":<epoch ms>,"event":…}     only after the previous answer
 *     <- {"type":"response","response":…}                       the handler returned
 *     <- {"type":"error","error":{errorType,errorMessage,trace}}     it threw, and the process can be used again
 *     <- {"type":"fatal","error":{…}}     in place of any of those, and the process then ends: the handler did not
 *                                         load, or memory ran out
 *
 * The process can also end without a word: when REQUEST_FD closes and, as under AWS's runtime client for Node 24, on an
 * uncaught error, an unhandled rejection, or a wait with nothing left that could end it. The parent kills it at the
 * deadline. test/runtime holds it to that client's behaviour.
 */
import { existsSync, readSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { isMainThread, Worker } from 'node:worker_threads';

export interface RuntimeRequest {
  readonly requestId: string;
  readonly functionArn: string;
  readonly deadline: number;
  readonly event: unknown;
}

export interface FunctionError {
  readonly errorType: string;
  readonly errorMessage: string;
  readonly trace: readonly string[];
}

export type RuntimeReply =
  | { readonly type: 'ready' }
  | { readonly type: 'response'; readonly response: unknown }
  | { readonly type: 'error' | 'fatal'; readonly error: FunctionError };

type Handler = (event: unknown, context: object) => unknown;

const { env } = process;
const [requestFd = -1, replyFd = -1] = process.argv.slice(2).map(Number);
const WATCH_INTERVAL_MS = 20;

function reply(message: RuntimeReply): void {
  writeFileSync(replyFd, `${JSON.stringify(message)}\n`);
}

/** Blocks the event loop. Lambda too freezes a process between invocations, and what it left running then resumes. */
function nextRequest(): RuntimeRequest {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== '\n'.charCodeAt(0)) {
    const chunk = Buffer.allocUnsafe(65_536);
    const length = readSync(requestFd, chunk);
    if (length === 0) process.exit(0);
    chunks.push(chunk.subarray(0, length));
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

function toFunctionError(thrown: unknown): FunctionError {
  if (!(thrown instanceof Error)) return { errorType: typeof thrown, errorMessage: inspect(thrown), trace: [] };
  return { errorType: thrown.name, errorMessage: thrown.message, trace: thrown.stack?.split('\n') ?? [] };
}

function die(error: FunctionError): never {
  reply({ type: 'fatal', error });
  process.exit(128);
}

function toLoadError(thrown: unknown): FunctionError {
  const error = toFunctionError(thrown);
  if (thrown instanceof SyntaxError) return { ...error, errorType: 'Runtime.UserCodeSyntaxError' };
  const isMissing = (thrown as NodeJS.ErrnoException | undefined)?.code === 'MODULE_NOT_FOUND';
  return isMissing ? { ...error, errorType: 'Runtime.ImportModuleError' } : error;
}

async function loadHandler({ LAMBDA_TASK_ROOT = '', _HANDLER = '' } = env): Promise<Handler> {
  const name = extname(_HANDLER).slice(1);
  const stem = join(LAMBDA_TASK_ROOT, _HANDLER.slice(0, -name.length));
  const file = [`${stem}js`, `${stem}mjs`].find((path) => existsSync(path)) ?? `${stem}cjs`;
  const loaded = await import(pathToFileURL(file).href).catch((error) => die(toLoadError(error)));
  const handler: unknown = loaded[name] ?? loaded.default?.[name];
  if (typeof handler !== 'function') {
    return die({ errorType: 'Runtime.HandlerNotFound', errorMessage: `it exports no function "${name}"`, trace: [] });
  }
  if (handler.length < 3) return handler as Handler;
  const errorMessage = `"${name}" takes a callback, which Lambda refuses from Node 24 on. Return a promise instead.`;
  return die({ errorType: 'Runtime.CallbackHandlerDeprecated', errorMessage, trace: [] });
}

function contextOf({ requestId, functionArn, deadline }: RuntimeRequest): object {
  return {
    awsRequestId: requestId,
    invokedFunctionArn: functionArn,
    functionName: env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: env.AWS_LAMBDA_FUNCTION_VERSION,
    memoryLimitInMB: env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    logGroupName: env.AWS_LAMBDA_LOG_GROUP_NAME,
    logStreamName: env.AWS_LAMBDA_LOG_STREAM_NAME,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
}

function serializable(response: unknown): unknown {
  try {
    JSON.stringify(response);
    return response;
  } catch (error) {
    throw Object.assign(new Error(`its response is no JSON: ${error}`), { name: 'Runtime.JSONStringifyError' });
  }
}

async function serve(): Promise<never> {
  // Node buffers writes to a full pipe, and would lose the last lines before a crash.
  for (const stream of [process.stdout, process.stderr]) {
    (stream as { _handle?: { setBlocking(on: boolean): void } })._handle?.setBlocking(true);
  }
  new Worker(__filename, { argv: [requestFd, replyFd] }).unref();

  const handler = await loadHandler();
  reply({ type: 'ready' });
  for (;;) {
    const request = nextRequest();
    try {
      const response = (await handler(request.event, contextOf(request))) ?? null;
      // Node reports an unhandled rejection only once the promise jobs have run out.
      await setImmediate();
      reply({ type: 'response', response: serializable(response) });
    } catch (error) {
      await setImmediate();
      reply({ type: 'error', error: toFunctionError(error) });
    }
  }
}

/** Runs on a thread of its own, since the handler may never yield. Node's own limit would miss Buffers. */
function watch(): void {
  const parent = process.ppid;
  const megabytes = Number(env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE);
  setInterval(() => {
    if (process.ppid !== parent) process.kill(process.pid, 'SIGKILL');
    if (process.memoryUsage.rss() > megabytes * 2 ** 20) {
      const errorMessage = `the process used more than its ${megabytes} MB`;
      reply({ type: 'fatal', error: { errorType: 'Runtime.OutOfMemory', errorMessage, trace: [] } });
      process.kill(process.pid, 'SIGKILL');
    }
  }, WATCH_INTERVAL_MS);
}

if (isMainThread) void serve();
else watch();
