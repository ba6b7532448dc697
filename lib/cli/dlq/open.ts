import { DeadLetterLedger, type LedgerUse } from '../../operator/dead-letters/ledger.js';
import { type Queues, readQueues } from '../../operator/dead-letters/queues.js';
import { dynamoDbClient } from '../aws/clients.js';
import { findTarget } from '../aws/target.js';
import { explain } from '../explain.js';
import type { LedgerOptions } from '../options.js';
import { note } from '../output.js';

const WITHOUT: Record<LedgerUse, (table: string) => string> = {
  read: (table) => `Could not read the ledger ${table}, so some reasons are missing.`,
  list: (table) => `Could not search the ledger ${table}, so only what SQS shows is known.`,
  unlist: (table) => `Could not update the ledger ${table}, so "unjam dlq summary" will still count these letters.`,
};

/** The queue, its dead-letter queue and, if its name is known, its ledger. */
export async function openQueues(options: LedgerOptions): Promise<Queues> {
  const target = await findTarget(options);
  const queues = await readQueues(target.sqs, target.queueUrl);
  const name = target.ledgerTable;
  if (!name) return queues;
  const table = { name, client: await dynamoDbClient(target) };
  const warn = (use: LedgerUse, error: unknown): void => note(`${WITHOUT[use](name)} ${explain(error)}`);
  return { ...queues, ledger: new DeadLetterLedger(table, queues.source.name, queues.clock, warn) };
}
