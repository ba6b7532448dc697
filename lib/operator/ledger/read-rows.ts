import { retryLeftovers } from '../../../lambda/core/back-off.js';
import type { Clock } from '../../../lambda/core/clock.js';
import type { Row, Table } from '../../../lambda/core/ledger.js';

const READS = 6;

/** A consistent read. The rows come in the order of their ids. */
export async function readRows(
  { table, clock }: { readonly table: Table; readonly clock: Clock },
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
