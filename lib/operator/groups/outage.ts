import {
  currentOutage,
  dismissed,
  type Outage,
  type OutageRecord,
  outageId,
  parseOutageRecord,
  toNextOutageRow,
} from '../../../lambda/core/outage.js';
import { readRows } from '../ledger/read-rows.js';
import type { Ports } from './ports.js';

type Ledger = Pick<Ports, 'queueName' | 'table' | 'clock'>;

const WRITES = 10;

/** The outage that is going on, if there is one. This and `dismissOutage` need no index. */
export async function readOutage(ledger: Ledger): Promise<{ record: OutageRecord; outage: Outage | undefined }> {
  const [row] = await readRows(ledger, [outageId(ledger.queueName)]);
  const record = parseOutageRecord(row);
  return { record, outage: currentOutage(record, ledger.clock.now()) };
}

/**
 * Says that the failing messages are poisons, and returns the outage that this ends. With none it writes nothing, since
 * the record would then leave the next real outage unprotected.
 */
export async function dismissOutage(ledger: Ledger): Promise<Outage | undefined> {
  for (let writes = 0; writes < WRITES; writes++) {
    const { record, outage } = await readOutage(ledger);
    if (!outage) return undefined;
    const row = toNextOutageRow(ledger.queueName, dismissed(record, ledger.clock.now()));
    if (await ledger.table.write(row)) return outage;
  }
  throw new Error("The handler keeps changing the outage's record, so it was not dismissed. Try again.");
}
