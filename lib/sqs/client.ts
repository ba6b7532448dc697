import { SQSClient, type SQSClientConfig } from '@aws-sdk/client-sqs';
import { regionOf } from './queue-url.js';

/** The hosts that the SDK can work out from a region, old style included. */
const REGIONAL_HOST = /^(sqs\.[\w-]+|([\w-]+\.)?queue)\.amazonaws\.com(\.cn)?$/;

interface Routed<Parameters, Endpoint> {
  readonly config: { endpointProvider: (parameters: Parameters) => Endpoint };
}

/** Sends the client's calls to `origin`, unless the environment or the profile sets an endpoint. */
export function defaultEndpoint<Parameters extends { Endpoint?: string }, Endpoint>(
  { config }: Routed<Parameters, Endpoint>,
  origin: string,
): void {
  const resolve = config.endpointProvider;
  config.endpointProvider = (parameters) => resolve({ ...parameters, Endpoint: parameters.Endpoint ?? origin });
}

/**
 * A client that reaches the queue. Left to itself, the SQS client would ignore AWS_ENDPOINT_URL in favour of the
 * queue's host, and sign for the default region even when the queue is in another.
 */
export function sqsClientFor(queueUrl: string, settings: SQSClientConfig = {}): SQSClient {
  const region = regionOf(queueUrl) ?? settings.region;
  const client = new SQSClient({ ...settings, region, useQueueUrlAsEndpoint: false });
  const { hostname, origin } = new URL(queueUrl);
  if (!REGIONAL_HOST.test(hostname)) defaultEndpoint(client, origin);
  return client;
}
