import type { SQSClient } from '@aws-sdk/client-sqs';
import { queueNameOf } from '../../../lambda/core/sqs.js';
import { DEFAULT_STACK_NAME } from '../../cdk/outputs.js';
import { sqsClientFor } from '../../sqs/client.js';
import { checkQueueUrl, regionOf } from '../../sqs/queue-url.js';
import type { TargetOptions } from '../options.js';
import { type Address, type ClientSettings, clientSettings, type Place } from './clients.js';

/** The queue that a command works on. */
export interface Target extends Address, Place {
  readonly name: string;
  readonly sqs: SQSClient;
}

export async function findTarget(options: TargetOptions): Promise<Target> {
  const given = clientSettings(options);
  const { queueUrl, ledgerTable } = await findAddress(options, given);
  checkQueueUrl(queueUrl);
  const region = regionOf(queueUrl) ?? options.region;
  // SQS goes by account and name alone, so the other region's queue of that name would answer.
  if (options.region && options.region !== region) {
    throw new Error(`--region is ${options.region}, but ${queueUrl} is in ${region}. Leave out --region.`);
  }
  const settings = { ...given, region };
  return { queueUrl, ledgerTable, settings, name: queueNameOf(queueUrl), sqs: sqsClientFor(queueUrl, settings) };
}

/** An option wins over the environment, and the environment over the default stack. */
async function findAddress({ queueUrl, stack }: TargetOptions, settings: ClientSettings): Promise<Address> {
  const { UNJAM_QUEUE_URL, UNJAM_LEDGER_TABLE: ledgerTable } = process.env;
  if (queueUrl !== undefined) return { queueUrl, ledgerTable };
  if (stack === undefined && UNJAM_QUEUE_URL) return { queueUrl: UNJAM_QUEUE_URL, ledgerTable };
  const { findInStack } = await import('./stack.js');
  return findInStack(stack ?? DEFAULT_STACK_NAME, settings);
}
