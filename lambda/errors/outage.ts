import { errorsIn, httpStatusOf, property, textOf } from './thrown.js';

/** Too many requests, bad gateway, unavailable, gateway timeout. A plain 500 is often the request's own doing. */
const STATUSES = [429, 502, 503, 504];

/** A name that does not exist (ENOTFOUND) is not here: waiting does not mend it, and a message can supply one. */
const CODES = [
  // Node's sockets and resolver. ECONNABORTED is also axios's timeout.
  ...['ECONNREFUSED', 'ECONNRESET', 'ECONNABORTED', 'EPIPE', 'ETIMEDOUT', 'EHOSTUNREACH', 'ENETUNREACH', 'EAI_AGAIN'],
  // fetch
  ...['UND_ERR_SOCKET', 'UND_ERR_CONNECT_TIMEOUT', 'UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'],
  // PostgreSQL: shutting down, crashed, starting up, too many connections, and a pooler that cannot reach it.
  ...['57P01', '57P02', '57P03', '53300', '08001', '08006'],
];

/** Errors that have no code: pg's, and what the AWS SDK makes of a socket's error under Jest. */
const MESSAGES = [
  /^Connection terminated (unexpectedly|due to connection timeout)$/,
  /^timeout (expired|exceeded when trying to connect)$/,
  /^AWS SDK error wrapper for \w+: (connect ECONNREFUSED|read ECONNRESET|socket hang up)/,
];

/** Most AWS services throttle with status 400, so only the name tells. */
const AWS_THROTTLES =
  /Throttl|^(ProvisionedThroughputExceededException|RequestLimitExceeded|TooManyRequestsException)$/;

/** Whether the error, or any within it, says that something the function depends on is down or overloaded. */
export function namesAnOutage(error: unknown): boolean {
  return errorsIn(error).some(
    (one) => isConnectionFault(one) || STATUSES.includes(httpStatusOf(one) ?? 0) || isAwsFault(one),
  );
}

function isConnectionFault(error: unknown): boolean {
  // `TimeoutError` is the name that `AbortSignal.timeout()` and the AWS SDK give to a request with no reply.
  return (
    CODES.includes(textOf(error, 'code')) ||
    textOf(error, 'name') === 'TimeoutError' ||
    MESSAGES.some((pattern) => pattern.test(textOf(error, 'message')))
  );
}

function isAwsFault(error: unknown): boolean {
  const status = property(error, '$metadata.httpStatusCode');
  // The SDK's own `$fault` says "client" for every error that the service's model does not list, even with status 500.
  return typeof status === 'number' && (status >= 500 || AWS_THROTTLES.test(textOf(error, 'name')));
}
