import type { Deadline } from '../core/deadline.js';
import type { Delivery, Group } from '../core/delivery.js';
import { type History, NO_HISTORY, parseHistory, toHistoryRow, type Waiting } from '../core/history.js';
import type { Row } from '../core/ledger.js';
import type { Verdict } from '../core/verdict.js';
import type { Calls, Rows } from './calls.js';

/** Writes on receive 7 have versions from 700 up, so a write left over from receive 6 always loses. */
const VERSIONS_PER_RECEIVE = 100;

type NewWait = Omit<Waiting, 'since' | 'expiresAt' | 'invocationStartedAt' | 'invocationEndsAt' | 'receipts'>;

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

  /**
   * Reads the history of each message that was received before, and if there is one, the rows `also` in the same call.
   * Returns the rows, and the groups whose histories could not all be read.
   */
  async read(groups: readonly Group[], also: readonly string[]): Promise<{ rows: Rows; unread: Group[] }> {
    const known = groups.flat().filter(({ receiveCount }) => receiveCount > 1);
    if (known.length === 0) return { rows: new Map(), unread: [] };
    const rows = await this.calls.readRows(this.deadline.readUntil, [...known, ...also.map((id) => ({ id }))]);
    for (const delivery of known) this.open(delivery, rows.get(delivery.id));
    const vouchedFor = known.flatMap((delivery) => this.historyOf(delivery).vouchesFor ?? []);
    for (const delivery of known) {
      if (vouchedFor.includes(delivery.id)) this.stage(delivery, { ...this.historyOf(delivery), settled: true });
    }
    const failed = known.filter(({ id }) => !rows.has(id));
    return { rows, unread: groups.filter((group) => group.some((delivery) => failed.includes(delivery))) };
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

  /** A hand-back with a wait, which lists the group for the operator. */
  recordWait(messages: Group, wait: NewWait): Promise<boolean> {
    const [head] = messages;
    const { clock, limits } = this.calls.platform;
    const waiting = {
      ...wait,
      since: this.historyOf(head).wait?.since ?? clock.now(),
      expiresAt: head.sentAt + limits.retentionSeconds * 1000,
      invocationStartedAt: this.deadline.startedAt,
      invocationEndsAt: this.deadline.endsAt,
      receipts: messages.map(({ receiptHandle }) => receiptHandle),
    };
    return this.write(head, { wait: waiting, ...this.handedBackNow(head) });
  }

  /** Takes a message that has succeeded off the operator's list. It does not count as settled: Lambda sees to that. */
  recordEndOfWait(delivery: Delivery): Promise<boolean> {
    return this.write(delivery, { wait: undefined });
  }

  /** Stores what was staged but leaves the next receive unexplained, so that its run is isolated. */
  recordSuspicion(head: Delivery): Promise<boolean> {
    return this.write(head, {});
  }

  /** Counts as a hand-back too, since the message returns if its dead letter cannot be sent. */
  recordVerdict(head: Delivery, verdict: Verdict): Promise<boolean> {
    return this.write(head, { verdict, wait: undefined, ...this.handedBackNow(head) });
  }

  recordSettled(delivery: Delivery, until?: number): Promise<boolean> {
    return this.write(delivery, { settled: true, wait: undefined }, until);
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
    const result = await this.calls.writeRow(until, 'write-ledger', row, delivery);
    if (result === 'stored') return true;
    if (result === 'outdated') this.calls.report.awsFault('write-ledger', delivery, 'its row has a later version');
    this.hasFailedToWrite = true;
    if (history.settled) this.unrecorded.push(delivery);
    return false;
  }
}
