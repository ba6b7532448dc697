import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { LambdaClient } from '@aws-sdk/client-lambda';
import { defaultEndpoint } from '../../sqs/client.js';
import type { TargetOptions } from '../options.js';
import { type Credentials, credentialsFor } from './credentials.js';

/** The SDK's own default is to wait for ever. */
const TIMEOUTS = { connectionTimeout: 5_000, requestTimeout: 30_000, throwOnRequestTimeout: true };

export interface ClientSettings {
  readonly region: string | undefined;
  readonly credentials: Credentials;
  readonly endpoint: string | undefined;
  readonly requestHandler: typeof TIMEOUTS;
}

export interface Address {
  readonly queueUrl: string;
  readonly ledgerTable?: string | undefined;
}

/** Where a queue is. Its function and its ledger are looked for in the same place. */
export interface Place {
  readonly queueUrl: string;
  readonly settings: ClientSettings;
}

/** As in the AWS CLI, the region is the option, AWS_REGION, AWS_DEFAULT_REGION or the profile's, in that order. */
export async function clientSettings({ region, profile, endpointUrl }: TargetOptions): Promise<ClientSettings> {
  const { env } = process;
  // Its notice about future releases is for whoever upgrades the SDK, not for an operator.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  // The SDK would take an empty variable for a region.
  if (env.AWS_REGION === '') delete env.AWS_REGION;
  return {
    region: region || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    credentials: await credentialsFor(profile),
    endpoint: endpointUrl,
    requestHandler: TIMEOUTS,
  };
}

/** A queue on an emulator has its neighbours there too, not on AWS. */
function beside<Client extends LambdaClient | DynamoDBClient>(queueUrl: string, client: Client): Client {
  const { hostname, origin } = new URL(queueUrl);
  if (!/\.(amazonaws\.com(\.cn)?|amazonaws\.eu|aws)$/.test(hostname)) defaultEndpoint(client, origin);
  return client;
}

export async function lambdaClient({ queueUrl, settings }: Place): Promise<LambdaClient> {
  return beside(queueUrl, new (await import('@aws-sdk/client-lambda')).LambdaClient(settings));
}

export async function dynamoDbClient({ queueUrl, settings }: Place): Promise<DynamoDBClient> {
  return beside(queueUrl, new (await import('@aws-sdk/client-dynamodb')).DynamoDBClient(settings));
}
