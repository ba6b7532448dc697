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
import type { Calls, Rows, Written } from './calls.js';

const FRESH_MS = 500;

/** The queue's own two rows, as one invocation last saw them. */
export class OutageRows {
  readonly ids: readonly [record: string, success: string];
  /** With the success of the other row in it. */
  record: OutageRecord | undefined;
  private readAt = 0;

  constructor(private readonly calls: Calls) {
    const { queueName } = calls.platform;
    this.ids = [outageId(queueName), successId(queueName)];
  }

  /** Takes them from a read that included `ids`. If either is missing from it, nothing is known. */
  open(rows: Rows): void {
    const [record, success] = this.ids;
    this.readAt = this.calls.platform.clock.now();
    const both = withSuccess(parseOutageRecord(rows.get(record)), parseSuccess(rows.get(success)));
    this.record = rows.has(record) && rows.has(success) ? both : undefined;
  }

  /** What was read before a run is as old as the run was long. */
  forgetIfStale(): void {
    if (this.calls.platform.clock.now() > this.readAt + FRESH_MS) this.record = undefined;
  }

  async read(until: number): Promise<void> {
    const wanted = this.ids.map((id) => ({ id }));
    this.open(await this.calls.readRows(until, wanted));
  }

  /** Unless it is stored, nothing is known afterwards. `outdated` means that another invocation was first. */
  async replaceRecord(record: OutageRecord, until: number): Promise<Written> {
    const { queueName, random } = this.calls.platform;
    const row = toNextOutageRow(queueName, { ...record, writer: random() });
    const written = await this.calls.writeRow(until, 'record-outage', row);
    this.record = written === 'stored' ? { ...record, version: row.version } : undefined;
    return written;
  }

  async recordSuccess(success: Success, until: number): Promise<void> {
    await this.calls.writeRow(until, 'record-outage', toSuccessRow(this.calls.platform.queueName, success));
  }
}
