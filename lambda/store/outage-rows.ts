import {
  type OutageRecord,
  outageId,
  parseOutageRecord,
  parseSuccess,
  type Success,
  successId,
  toNextOutageRow,
  toSuccessRow,
  withSuccess,
} from '../core/outage.js';
import type { Calls, Rows } from './calls.js';

/** The queue's own two rows, as one invocation last saw them. */
export class OutageRows {
  readonly ids: readonly [record: string, success: string];
  /** With the success of the other row in it. */
  record: OutageRecord | undefined;

  constructor(private readonly calls: Calls) {
    const { queueName } = calls.platform;
    this.ids = [outageId(queueName), successId(queueName)];
  }

  /** Takes them from a read that included `ids`. If either is missing from it, nothing is known. */
  open(rows: Rows): void {
    const [record, success] = this.ids;
    const both = withSuccess(parseOutageRecord(rows.get(record)), parseSuccess(rows.get(success)));
    this.record = rows.has(record) && rows.has(success) ? both : undefined;
  }

  async read(until: number): Promise<void> {
    const wanted = this.ids.map((id) => ({ id }));
    this.open(await this.calls.readRows(until, wanted));
  }

  /** Returns whether it is stored. If not, another invocation was first or the call failed, and nothing is known. */
  async replaceRecord(record: OutageRecord, until: number): Promise<boolean> {
    const row = toNextOutageRow(this.calls.platform.queueName, record);
    const isStored = (await this.calls.writeRow(until, 'record-outage', row)) === 'stored';
    this.record = isStored ? { ...record, version: row.version } : undefined;
    return isStored;
  }

  async recordSuccess(success: Success, until: number): Promise<void> {
    await this.calls.writeRow(until, 'record-outage', toSuccessRow(this.calls.platform.queueName, success));
  }
}
