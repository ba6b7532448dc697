import type { IncomingMessage } from 'node:http';
import { SqsError } from '../../model/sqs-error.js';
import type { Input } from './wire.js';

export type CallInput = Input & Readonly<Record<string, unknown>>;

export interface Call {
  readonly service: 'sqs' | 'dynamodb' | 'lambda' | 'sts';
  /** Such as `SendMessageBatch` or `PutItem`. */
  readonly action: string;
  readonly input: CallInput;
}

/** SQS and DynamoDB name the call in a header. */
const TARGETS = new Map<string | undefined, Call['service']>([
  ['AmazonSQS', 'sqs'],
  ['DynamoDB_20120810', 'dynamodb'],
]);

/** Lambda names it by method and path. */
const LAMBDA_ROUTES: Readonly<Record<string, RegExp>> = {
  ListEventSourceMappings: /^GET \/[\d-]+\/event-source-mappings\/?$/,
  GetEventSourceMapping: /^GET \/[\d-]+\/event-source-mappings\/(?<UUID>[^/]+)$/,
  UpdateEventSourceMapping: /^PUT \/[\d-]+\/event-source-mappings\/(?<UUID>[^/]+)$/,
  GetFunctionConfiguration: /^GET \/[\d-]+\/functions\/(?<FunctionName>[^/]+)\/configuration$/,
  GetFunctionConcurrency: /^GET \/[\d-]+\/functions\/(?<FunctionName>[^/]+)\/concurrency$/,
};

/** Gives `undefined` for a request to any other part of AWS. */
export function readCall({ headers, method, url = '' }: IncomingMessage, body: Buffer): Call | undefined {
  const [prefix, action = ''] = String(headers['x-amz-target']).split('.');
  const service = TARGETS.get(prefix);
  if (service) return { service, action, input: parse(body) };
  // STS names it in a form.
  if (new URLSearchParams(body.toString()).get('Action') === 'GetCallerIdentity') {
    return { service: 'sts', action: 'GetCallerIdentity', input: {} };
  }

  const [path = '', query] = url.split('?');
  for (const [action, route] of Object.entries(LAMBDA_ROUTES)) {
    const match = route.exec(`${method} ${path}`);
    if (!match) continue;
    const inPath = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    const named = Object.fromEntries([...new URLSearchParams(query), ...inPath]);
    return { service: 'lambda', action, input: { ...(body.length > 0 && parse(body)), ...named } };
  }
  return undefined;
}

function parse(body: Buffer): CallInput {
  try {
    const input = JSON.parse(body.toString());
    if (typeof input === 'object' && input) return input;
  } catch {}
  throw new SqsError('SerializationException', 'The body is no JSON object.');
}
