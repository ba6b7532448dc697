import { dynamoTable } from '../../../lambda/aws/table.js';
import { retryLeftovers } from '../../../lambda/core/back-off.js';
import type { Clock } from '../../../lambda/core/clock.js';
import { finalVerdict, type History } from '../../../lambda/core/history.js';
import { parseHistory } from '../../../lambda/core/history-row.js';
import { listKeys } from '../../../lambda/core/ledger.js';
import { isThrottling } from '../../sqs/faults.js';
import type { QueueState } from '../../sqs/queue-state.js';
import { type LedgerTable, listedRows, unlist } from '../ledger/lists.js';
import { readRows } from '../ledger/read-rows.js';
import type { Diagnosis } from './letter.js';

/** A dead letter as the ledger lists it, which is without its body. */
export interface Listed {
  readonly groupId: string;
  readonly diagnosis: Diagnosis;
  /** The handler has recorded that the dead-letter queue took it. */
  readonly isSent: boolean;
}

interface Recorded {
  readonly history: History | undefined;
  /** It is on one of this queue's lists. */
  readonly isListed: boolean;
}

export type LedgerUse = 'read' | 'list' | 'unlist';

const TRIES = 8;
const WRITES_AT_ONCE = 10;

/**
 * What the ledger knows of one queue's dead letters. Moving a letter never depends on it: but for `list`, a use that
 * fails is told to `onFailure`, once, and is not tried again.
 */
export class DeadLetterLedger {
  readonly #failed = new Set<LedgerUse>();

  constructor(
    readonly table: LedgerTable,
    private readonly queueName: string,
    private readonly clock: Clock,
    private readonly onFailure: (use: LedgerUse, error: unknown) => void,
  ) {}

  /** By source id, for at most 100. Nothing, if the ledger cannot be read. */
  async read(ids: readonly string[]): Promise<Map<string, Recorded> | undefined> {
    const found = new Map<string, Recorded>();
    const lists = [...listKeys(this.queueName, 'dead'), ...listKeys(this.queueName, 'waiting')];
    await this.#try('read', async () => {
      const table = dynamoTable(this.table.name, this.table.client);
      for (const row of await readRows({ table, clock: this.clock }, ids)) {
        if (row) found.set(row.id, { history: parseHistory(row), isListed: lists.includes(row.listing?.list ?? '') });
      }
    });
    return this.#failed.has('read') ? undefined : found;
  }

  /** A row outlives its dead letter, so those that the dead-letter queue has let expire are left out. */
  async list({ asOf, retentionSeconds }: QueueState): Promise<Listed[]> {
    return (await listedRows(this.table, this.queueName, 'dead')).flatMap((row) => {
      const history = parseHistory(row);
      const verdict = history && finalVerdict(history);
      if (!row.listing || !verdict || Date.parse(verdict.at) + retentionSeconds * 1000 < asOf) return [];
      const { reason, error, attempts, at } = verdict;
      const diagnosis = { messageId: row.id, reason, error, attempts, at };
      return { groupId: row.listing.groupId, diagnosis, isSent: history.state.name === 'settled' };
    });
  }

  tryList(deadLetters: QueueState, { quietly = false } = {}): Promise<Listed[] | undefined> {
    return this.list(deadLetters).catch((error) => (quietly ? undefined : this.#fail('list', error)));
  }

  unlist(ids: readonly string[]): Promise<void> {
    return this.#try('unlist', async () => {
      for (let start = 0; start < ids.length; start += WRITES_AT_ONCE) {
        const some = ids.slice(start, start + WRITES_AT_ONCE);
        const { items } = await retryLeftovers(some, { clock: this.clock, maxTries: TRIES }, this.#unlistOnce);
        if (items.length > 0) throw new Error('DynamoDB keeps throttling the writes.');
      }
    });
  }

  /** Returns the ids whose writes were throttled. */
  readonly #unlistOnce = async (ids: readonly string[]): Promise<string[]> => {
    const throttled: string[] = [];
    const keepIfThrottled = (id: string, error: Error): void => {
      if (!isThrottling(error.name) && error.name !== 'ProvisionedThroughputExceededException') throw error;
      throttled.push(id);
    };
    await Promise.all(ids.map((id) => unlist(this.table, id).catch((error) => keepIfThrottled(id, error))));
    return throttled;
  };

  async #try(use: LedgerUse, work: () => Promise<void>): Promise<void> {
    if (!this.#failed.has(use)) await work().catch((error) => this.#fail(use, error));
  }

  #fail(use: LedgerUse, error: unknown): undefined {
    if (!this.#failed.has(use)) this.onFailure(use, error);
    this.#failed.add(use);
  }
}
