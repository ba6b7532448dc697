import { isAwsThrottle } from '../../lambda/errors/index.js';
import type { Problem } from './validate.js';

/** What the SDK adds to an error. Node's network errors have only `code`. */
export interface AwsError extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly attempts?: number };
}

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|ENETDOWN)$/;
const CUT_OFF = /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT|TimeoutError|AbortError|RequestTimeout)$/;
const ABOUT_A_MESSAGE = /InvalidParameterValue|InvalidMessageContents|MissingParameter|BatchRequestTooLong/;

export const isDenied = (error: AwsError): boolean => /^(AccessDenied|AuthorizationError)/.test(error.name);
export const isUnreachable = (error: AwsError): boolean => NEVER_CONNECTED.test(codeOf(error)) || isCutOff(error);

const codeOf = (error: AwsError): string => (typeof error.code === 'string' ? error.code : error.name);
const isCutOff = (error: AwsError): boolean => CUT_OFF.test(codeOf(error)) || CUT_OFF.test(error.name);

/** A whole call failed. */
export interface CallFault {
  /** `passing` may go away by itself, `message` is due to one of the entries, and `lasting` would stop any call. */
  readonly kind: 'passing' | 'message' | 'lasting';
  readonly problem: Problem;
  /** SQS may have accepted the call all the same. */
  readonly inDoubt: boolean;
}

export function faultOf(error: AwsError): CallFault {
  const code = codeOf(error);
  const { httpStatusCode: status = 0, attempts = 1 } = error.$metadata ?? {};
  const refused = (status >= 400 && status < 500) || NEVER_CONNECTED.test(code) || /Credentials|Token/.test(code);
  // A reply that is marked as a success and still fails was damaged on its way.
  const passing = isAwsThrottle(code) || isUnreachable(error) || status === 200 || status === 429 || status >= 500;
  return {
    kind: passing ? 'passing' : ABOUT_A_MESSAGE.test(code) ? 'message' : 'lasting',
    problem: { code, message: error.message || code },
    // The SDK reports only the last of its own tries.
    inDoubt: !refused || attempts > 1,
  };
}
