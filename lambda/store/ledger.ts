import type { Deadline } from '../core/deadline.js';
import type { Delivery, Group } from '../core/delivery.js';
import { type History, NO_HISTORY, parseHistory, toHistoryRow } from '../core/history.js';
import type { Row } from '../core/ledger.js';
import type { Verdict } from '../core/verdict.js';
import type { Calls } from './calls.js';

/** Writes on receive 7 have versions from 700 up, so a write left over from receive 6 always loses. */
const VERSIONS_PER_RECEIVE = 100;

/** The histories of one batch's messages. Each `record…` stores one, and returns whether DynamoDB confirmed that. */
export class BatchLedger {
  hasFailedToWrite = false;
  /** Settled, though their rows may not say so. */
  private readonly unrecorded: Delivery[] = [];
  private readonly histories = new Map<Delivery, History>();

  constructor(
    private readonly calls: Calls,
    private readonly deadline: Deadline,
  ) {}

  readonly historyOf = (delivery: Delivery): History => this.histories.get(delivery) ?? NO_HISTORY;

  /** Changes a history in memory. The next `record…` for that message stores the change with its own. */
  stage(delivery: Delivery, history: History): void {
    this.histories.set(delivery, history);
  }

  /** Reads the history of each message that was received before. Returns the groups for which that failed. */
  async read(groups: readonly Group[]): Promise<Group[]> {
    const known = groups.flat().filter(({ receiveCount }) => receiveCount > 1);
    const until = this.deadline.readUntil;
    const failed = await this.calls.retryUntil(until, 'read the ledger', known, async ({ table }, asked, signal) => {
      const ids = asked.map(({ id }) => id);
      const found = await table.read(ids, signal);
      // A reply can arrive after its call was given up, and after this invocation has moved on.
      signal.throwIfAborted();
      const unread = new Map<number, string>();
      for (const [index, delivery] of asked.entries()) {
        if (found.has(delivery.id)) this.open(delivery, found.get(delivery.id));
        else unread.set(index, 'DynamoDB left keys unprocessed');
      }
      return unread;
    });
    const vouchedFor = known.flatMap((delivery) => this.historyOf(delivery).vouchesFor ?? []);
    for (const delivery of known) {
      if (vouchedFor.includes(delivery.id)) this.stage(delivery, { ...this.historyOf(delivery), settled: true });
    }
    return groups.filter((group) => group.some((delivery) => failed.includes(delivery)));
  }

  /**
   * Marks the message as running, so that the next receive knows whom to blame if the process dies. The message runs
   * even if this fails: the write may have landed, and a start with no run would pass for a crash.
   *
   * A failing ledger can do the same: it keeps "started" but loses the reply, then refuses the write that ends the
   * run. One false crash is forgiven, but a second would be confirmed. So after a crash, a harmless write goes first,
   * and the start is recorded only if that one is answered.
   */
  async recordStart(delivery: Delivery): Promise<void> {
    const until = (this.calls.platform.clock.now() + this.deadline.workUntil) / 2;
    const isLedgerSound = !this.historyOf(delivery).crashes || (await this.write(delivery, {}, until));
    if (isLedgerSound) await this.write(delivery, { started: true }, until);
  }

  /** Explains the message's next receive, which would otherwise look like the return of a batch that crashed. */
  recordHandBack(head: Delivery): Promise<boolean> {
    return this.write(head, this.handedBackNow(head));
  }

  /** Stores what was staged but leaves the next receive unexplained, so that its run is isolated. */
  recordSuspicion(head: Delivery): Promise<boolean> {
    return this.write(head, {});
  }

  /** Counts as a hand-back too, since the message returns if its dead letter cannot be sent. */
  recordVerdict(head: Delivery, verdict: Verdict): Promise<boolean> {
    return this.write(head, { verdict, ...this.handedBackNow(head) });
  }

  recordSettled(delivery: Delivery, until?: number): Promise<boolean> {
    return this.write(delivery, { settled: true }, until);
  }

  /** A damaged row is forgotten, which costs its message extra runs at worst, and the next write replaces it. */
  private open(delivery: Delivery, row: Row | undefined): void {
    const history = parseHistory(row);
    if (!history) this.calls.report.warn('its ledger row is damaged, so its attempts are counted afresh', delivery);
    this.stage(delivery, history ?? { ...NO_HISTORY, version: row?.version ?? 0 });
  }

  private handedBackNow(head: Delivery): Pick<History, 'handedBack'> {
    return { handedBack: { receive: head.receiveCount, at: this.calls.platform.clock.now() } };
  }

  private async write(
    delivery: Delivery,
    changes: Partial<History>,
    until = this.deadline.recordUntil,
  ): Promise<boolean> {
    const before = this.historyOf(delivery);
    const version = Math.max(before.version + 1, delivery.receiveCount * VERSIONS_PER_RECEIVE);
    const ahead = this.unrecorded.filter(({ groupId }) => groupId === delivery.groupId).map(({ id }) => id);
    const history = { ...before, ...changes, version, ...(ahead.length > 0 && { vouchesFor: ahead }) };
    this.stage(delivery, history);
    const row = toHistoryRow(this.calls.platform.queueName, delivery, history);
    const failed = await this.calls.retryUntil(
      until,
      'write to the ledger',
      [delivery],
      async ({ table }, _, signal) => {
        if (!(await table.write(row, signal))) throw new Error('the row has a later version');
      },
    );
    this.hasFailedToWrite ||= failed.length > 0;
    if (history.settled) this.unrecorded.push(...failed);
    return failed.length === 0;
  }
}
