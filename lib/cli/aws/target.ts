import type { SQSClient } from '@aws-sdk/client-sqs';
import { queueNameOf } from '../../../lambda/core/sqs.js';
import { DEFAULT_STACK_NAME } from '../../cdk/outputs.js';
import { sqsClientFor } from '../../sqs/client.js';
import { checkQueueUrl, regionOf } from '../../sqs/queue-url.js';
import type { LedgerOptions, TargetOptions } from '../options.js';
import { type Address, clientSettings, type Place } from './clients.js';
import { queueUrlOf, regionInArn } from './queue-name.js';

/** The queue that a command works on. */
export interface Target extends Address, Place {
  readonly name: string;
  readonly sqs: SQSClient;
}

export async function findTarget(options: LedgerOptions): Promise<Target> {
  // An option wins over the environment, and the environment over the default stack.
  const queue =
    options.queueUrl ?? (options.stack === undefined ? process.env.UNJAM_QUEUE_URL || undefined : undefined);
  const named = queue ?? options.stack ?? DEFAULT_STACK_NAME;
  const given = await clientSettings({ ...options, region: regionFor(named, regionInArn(named), options) });
  const { queueUrl, ledgerTable } =
    queue === undefined
      ? await (await import('./stack.js')).findInStack(named, given)
      : { queueUrl: await queueUrlOf(queue, given), ledgerTable: process.env.UNJAM_LEDGER_TABLE };
  checkQueueUrl(queueUrl);

  const settings = { ...given, region: regionFor(queueUrl, regionOf(queueUrl), options) ?? given.region };
  const sqs = sqsClientFor(queueUrl, settings);
  // Now, because a refusal by STS must not pass for one by SQS, which some commands go on after.
  await sqs.config.credentials();
  return { queueUrl, ledgerTable: options.ledgerTable ?? ledgerTable, settings, name: queueNameOf(queueUrl), sqs };
}

/** SQS goes by account and name alone, so in the wrong region another queue of that name would answer. */
function regionFor(named: string, its: string | undefined, { region }: TargetOptions): string | undefined {
  if (its && region && its !== region)
    throw new Error(`--region is ${region}, but ${named} is in ${its}. Leave out --region.`);
  return its ?? region;
}
