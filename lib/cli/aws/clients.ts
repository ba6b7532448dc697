import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { LambdaClient } from '@aws-sdk/client-lambda';
import { defaultEndpoint } from '../../sqs/client.js';
import type { TargetOptions } from '../options.js';

/** The SDK's own default is to wait for ever. */
const TIMEOUTS = { connectionTimeout: 5_000, requestTimeout: 30_000, throwOnRequestTimeout: true };

export interface ClientSettings {
  readonly region: string | undefined;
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

export function clientSettings({ region, profile }: TargetOptions): ClientSettings {
  // A client's own `profile` setting would leave out the profile's `endpoint_url`.
  if (profile) process.env.AWS_PROFILE = profile;
  // Its notice about future releases is for whoever upgrades the SDK, not for an operator.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return { region, requestHandler: TIMEOUTS };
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
