import { VARIABLES } from '../../../lambda/core/settings.js';
import { queueNameOf } from '../../../lambda/core/sqs.js';
import { counted } from '../../../lambda/core/text.js';
import { auditDeployed, type Facts, type Finding } from '../../audit/index.js';
import { describeWaits, type LongestWaits, longestWaits } from '../../audit/longest-waits.js';
import { type MappedFunction, type OnUnchecked, readConsumers } from '../../operator/aws/consumers.js';
import { readLedgerState } from '../../operator/aws/ledger-state.js';
import { NAME_THE_SOURCE } from '../../operator/words.js';
import { type QueueState, readQueue } from '../../sqs/queue-state.js';
import { findTarget, type Target } from '../connect.js';
import { explain } from '../explain.js';
import type { TargetOptions } from '../options.js';
import { report } from '../output.js';
import { wrapped } from '../terminal.js';

type Found = Finding & { readonly functionName?: string };

export async function run(options: TargetOptions): Promise<void> {
  const target = await findTarget(options);
  const queue = await readQueue(target.sqs, target.queueUrl);
  const unchecked: string[] = [];
  const onUnchecked: OnUnchecked = (what, error) => unchecked.push(`Could not check ${what}. ${explain(error)}`);

  const deadLetterQueue =
    queue.redrive &&
    (await readQueue(target.sqs, queue.redrive.url).catch((error) => void onUnchecked('the dead-letter queue', error)));
  const consumers = await readConsumers(target.lambda(), queue.arn, onUnchecked).catch((error) => {
    onUnchecked("the queue's Lambda mappings", error);
    return undefined;
  });
  const queueFacts = factsOf(queue, deadLetterQueue);
  const setups = await Promise.all(
    (consumers ?? []).map(async ({ functionName, facts }) => ({
      functionName,
      facts: { ...queueFacts, ...facts, ledger: await ledgerOf(facts, target, onUnchecked) },
    })),
  );
  const findings: Found[] = setups.length === 0 ? auditDeployed(queueFacts) : setups.flatMap(findingsOf);
  const waits = setups.flatMap(waitsOf);
  const functions = consumers?.map(({ functionName }) => functionName);

  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const tally = `${counted(errors, 'error')} and ${counted(findings.length - errors, 'warning')}`;
  report(options, { queueUrl: queue.url, functions: functions ?? null, findings, longestWaits: waits, unchecked }, [
    ...findings.flatMap(describe),
    ...waits.flatMap((each) => wrapped(`${each.functionName}: ${describeWaits(each)}`)),
    ...unchecked.flatMap((text) => wrapped(text)),
    ...(functions?.length === 0 ? ['No Lambda mapping in this account reads the queue.'] : []),
    ...(queue.redrive || functions?.length ? [] : [NAME_THE_SOURCE]),
    ...wrapped(`Checked ${[queue.name, ...(functions ?? [])].join(' and ')}: ${tally}.`),
  ]);
  if (errors > 0) process.exitCode = 1;
}

function factsOf(queue: QueueState, deadLetterQueue: QueueState | undefined): Facts {
  const { name, visibilityTimeoutSeconds, retentionSeconds, maxMessageBytes, redrive } = queue;
  return {
    queueName: name,
    visibilityTimeoutSeconds,
    retentionSeconds,
    maxReceiveCount: redrive?.maxReceiveCount ?? null,
    deadLetterQueueName: redrive && queueNameOf(redrive.url),
    maxMessageBytes,
    maxDeadLetterBytes: deadLetterQueue?.maxMessageBytes,
  };
}

/** Only a function that runs fifoHandler has one. */
const tableOf = ({ environment }: Facts): string | undefined => environment?.[VARIABLES.ledgerTable];

async function ledgerOf(facts: Facts, target: Target, onUnchecked: OnUnchecked): Promise<Facts['ledger']> {
  const table = tableOf(facts);
  if (!table) return undefined;
  const client = target.dynamoDb();
  return readLedgerState(client, table).catch((error) => void onUnchecked(`the ledger ${table}`, error));
}

function findingsOf({ functionName, facts }: MappedFunction): Found[] {
  return auditDeployed(facts).map((finding) => ({ ...finding, functionName }));
}

function waitsOf({ functionName, facts }: MappedFunction): (LongestWaits & { readonly functionName: string })[] {
  const waits = tableOf(facts) && longestWaits(facts);
  return waits ? [{ functionName, ...waits }] : [];
}

function describe({ severity, id, functionName, problem, fix }: Found): string[] {
  const heading = `${severity}: ${id}${functionName ? ` (${functionName})` : ''}`;
  return [heading, ...wrapped(problem, '  '), ...wrapped(`Fix: ${fix}`, '  '), ''];
}
