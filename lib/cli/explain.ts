import { getSystemErrorMap, types } from 'node:util';
import { type AwsError, isDenied, isUnreachable } from '../sqs/faults.js';

const NO_CREDENTIALS = /^(CredentialsProviderError|TokenProviderError)$/;
const BAD_CREDENTIALS = /^(ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidSecurity|SignatureDoesNotMatch)/;

/** An error as a sentence or two for the operator: what went wrong, and what to do about it. */
export function explain(thrown: unknown): string {
  if (!types.isNativeError(thrown)) return String(thrown);
  const error: AwsError & NodeJS.ErrnoException = thrown;
  const { name, code, errno, path } = error;
  const message = (error.message || code || name).replace(/\.?$/, '.');
  const profile = process.env.AWS_PROFILE ? ` for the profile "${process.env.AWS_PROFILE}"` : '';

  if (NO_CREDENTIALS.test(name)) {
    return `Found no AWS credentials${profile}. ${message} Run "aws configure" or "aws sso login", or pass --profile.`;
  }
  if (BAD_CREDENTIALS.test(name)) return `AWS refused the credentials${profile}. ${message} Sign in again.`;
  if (message.startsWith('Region is missing'))
    return `No AWS region is set${profile}. Pass --region, or set AWS_REGION.`;
  if (isDenied(error)) return `Access was denied. ${message}`;
  if (isUnreachable(error)) return `Got no answer: ${message} Check the network, the region and AWS_ENDPOINT_URL.`;
  if (path && errno) return `Cannot use ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? code}.`;
  return error.$metadata ? `${name}: ${message}` : error.message;
}

/** The line that ends a command for which a permission is missing, and no line for any other error. */
export function howToGrant(thrown: unknown): string[] {
  if (!types.isNativeError(thrown) || !isDenied(thrown)) return [];
  return ["Grant it: docs/command.md lists the permissions, and the construct's grantOperate() gives them all."];
}
