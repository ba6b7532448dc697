import { retryLeftovers } from '../../lambda/core/back-off.js';
import { type History, NO_HISTORY, parseHistory, type Waiting } from '../../lambda/core/history.js';
import type { Row } from '../../lambda/core/ledger.js';
import type { Ports } from './ports.js';

const READS = 6;

/** A consistent read. The rows come in the order of their ids. */
export async function readRows(
  { table, clock }: Pick<Ports, 'table' | 'clock'>,
  ids: readonly string[],
): Promise<(Row | undefined)[]> {
  const rows = new Map<string, Row | undefined>();
  const unread = await retryLeftovers(ids, { clock, maxTries: READS, random: () => 1 }, async (left) => {
    for (const [id, row] of await table.read(left)) rows.set(id, row);
    return left.filter((id) => !rows.has(id));
  });
  if (unread.items.length > 0) throw new Error('DynamoDB keeps leaving rows unread.');
  return ids.map((id) => rows.get(id));
}

/** A damaged row tells an operator as little as a missing one. */
export const historyIn = (row: Row | undefined): History => parseHistory(row) ?? NO_HISTORY;

export async function readHistory(ports: Ports, messageId: string): Promise<History> {
  const [row] = await readRows(ports, [messageId]);
  return historyIn(row);
}

/** The message's wait, unless it has left the queue or is about to. */
export function waitOf({ wait, verdict, settled }: History, now: number): Waiting | undefined {
  return verdict || settled || !wait || wait.expiresAt <= now ? undefined : wait;
}

/** The function's timeout. */
export const invocationMs = (wait: Waiting): number => wait.invocationEndsAt - wait.invocationStartedAt;
