import { toBodyRow } from '../core/bodies.js';
import type { Deadline } from '../core/deadline.js';
import type { Delivery, Group } from '../core/delivery.js';
import {
  type History,
  lastRunCrashed,
  NO_HISTORY,
  parseHistory,
  toHistoryRow,
  VERSIONS_PER_RECEIVE,
  type Waiting,
} from '../core/history.js';
import { fitsInTable, type Instruction, instructionId, parseInstruction } from '../core/instruction.js';
import type { Row } from '../core/ledger.js';
import type { Verdict } from '../core/verdict.js';
import type { Calls, Rows } from './calls.js';

type NewWait = Pick<Waiting, 'state' | 'error' | 'attempt' | 'attempts' | 'until' | 'giveUpAt'>;

/** The histories of one batch's messages. Each `record…` stores one, and returns whether DynamoDB confirmed that. */
export class BatchLedger {
  hasFailedToWrite = false;
  private readonly histories = new Map<Delivery, History>();
  private readonly instructions = new Map<Delivery, Instruction>();
  private readonly mendedCopies = new Map<Delivery, Delivery>();
  /** Settled, though the write that says so failed. */
  private readonly unconfirmed: Delivery[] = [];
  /** The groups in which a success was left off the record, as most are. */
  private readonly withUnrecordedSuccess = new Set<string>();
  /** This invocation's provisional successes, in order. */
  private readonly provisional: Delivery[] = [];

  constructor(
    private readonly calls: Calls,
    private readonly deadline: Deadline,
  ) {}

  readonly historyOf = (delivery: Delivery): History => this.histories.get(delivery) ?? NO_HISTORY;

  /** The message as the user's code gets it: with the body that an operator has mended, if one has. */
  mended(delivery: Delivery): Delivery {
    return this.mendedCopies.get(delivery) ?? delivery;
  }

  get hasProvisional(): boolean {
    return this.provisional.length > 0;
  }

  instructionFor(delivery: Delivery): Instruction | undefined {
    return this.instructions.get(delivery);
  }

  /** If not, a record of this message's success would let an earlier one run again after it. */
  isOnRecordUpTo({ groupId }: Delivery): boolean {
    return !this.withUnrecordedSuccess.has(groupId);
  }

  /** Changes a history in memory. The next `record…` for that message stores the change with its own. */
  stage(delivery: Delivery, history: History): void {
    // A decision can rest on a history from before the latest write.
    const { version } = this.historyOf(delivery);
    this.histories.set(delivery, history.version < version ? { ...history, version } : history);
  }

  /**
   * Reads the history and the instruction of each message that was received before, and if there is such a message,
   * the rows `also`, in one call. Returns the rows, and the groups of which something could not be read.
   */
  async read(groups: readonly Group[], also: readonly string[]): Promise<{ rows: Rows; unread: Group[] }> {
    const known = groups.flat().filter(({ receiveCount }) => receiveCount > 1);
    if (known.length === 0) return { rows: new Map(), unread: [] };
    const others = [...known.map(({ id }) => instructionId(id)), ...also].map((id) => ({ id }));
    const rows = await this.calls.readRows(this.deadline.readUntil, [...known, ...others]);
    for (const delivery of known) this.open(delivery, rows.get(delivery.id), rows.get(instructionId(delivery.id)));
    for (const group of groups) this.shareWithin(group);
    const failed = known.filter(({ id }) => !rows.has(id) || !rows.has(instructionId(id)));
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
    const until = (this.now() + this.deadline.workUntil) / 2;
    const isLedgerSound = !lastRunCrashed(this.historyOf(delivery)) || (await this.write(delivery, {}, until));
    if (isLedgerSound)
      await this.write(
        delivery,
        { started: true, woken: { receive: delivery.receiveCount, until: Math.ceil(this.deadline.endsAt) } },
        until,
      );
  }

  /** Marks a message that was found started for as long as `check` takes, in case the health check is what crashes. */
  async whileChecking<T>(delivery: Delivery, check: () => Promise<T>): Promise<T> {
    await this.write(
      delivery,
      { checkCrashes: (this.historyOf(delivery).checkCrashes ?? 0) + 1 },
      this.deadline.readUntil,
    );
    const answer = await check();
    await this.write(delivery, { checkCrashes: undefined });
    return answer;
  }

  /** Explains the message's next receive, which would otherwise look like the return of a batch that crashed. */
  recordHandBack(head: Delivery, until?: number): Promise<boolean> {
    return this.write(head, this.handedBackNow(head), until);
  }

  /** A hand-back with a wait, which lists the group for the operator. */
  recordWait(messages: Group, wait: NewWait): Promise<boolean> {
    const [head] = messages;
    const waiting = {
      ...wait,
      since: this.historyOf(head).wait?.since ?? this.now(),
      expiresAt: head.sentAt + this.calls.platform.limits.retentionSeconds * 1000,
      invocationStartedAt: this.deadline.startedAt,
      invocationEndsAt: this.deadline.endsAt,
      receipts: messages.map(({ receiptHandle }) => receiptHandle),
    };
    return this.write(head, { wait: waiting, ...this.handedBackNow(head) });
  }

  /**
   * Ends a wait now, and takes away the handles with which an operator could wake the group. It writes the very next
   * version, so that of two invocations that have read the same row, only one goes on.
   */
  recordWakeUp(delivery: Delivery): Promise<boolean> {
    const { version, wait } = this.historyOf(delivery);
    const woken = { receive: delivery.receiveCount, until: Math.ceil(this.deadline.endsAt) };
    const changes = { version: version + 1, wait: wait && { ...wait, until: this.now(), receipts: [] }, woken };
    return this.write(delivery, changes, this.deadline.readUntil);
  }

  /** For the operator to see. The hold does not depend on it. */
  async recordBody(delivery: Delivery): Promise<void> {
    const row = toBodyRow(delivery.id, delivery.body, this.now());
    if (fitsInTable(row)) await this.calls.writeRow(this.deadline.recordUntil, 'record-body', row, delivery);
  }

  /** Counts as a hand-back too, since the message returns if its dead letter cannot be sent. */
  recordVerdict(head: Delivery, verdict: Verdict): Promise<boolean> {
    return this.write(head, { verdict, wait: undefined, held: undefined, ...this.handedBackNow(head) });
  }

  recordSettled(delivery: Delivery, until?: number): Promise<boolean> {
    return this.write(delivery, { settled: true, wait: undefined }, until);
  }

  /**
   * With `none`, Lambda's delete is what settles the message, and one that was waiting only leaves the operator's list.
   * `provisional` stores the same row as `lasting`, but `withdrawProvisional` undoes it unless the process dies first.
   */
  recordSuccess(delivery: Delivery, record: 'none' | 'provisional' | 'lasting'): Promise<boolean> | undefined {
    if (record === 'provisional') this.provisional.push(delivery);
    if (record !== 'none') return this.recordSettled(delivery);
    this.withUnrecordedSuccess.add(delivery.groupId);
    return this.historyOf(delivery).wait && this.write(delivery, { wait: undefined });
  }

  /**
   * For when the handler is about to return. If the batch comes back after that, a wrapper around the handler has
   * failed, perhaps in writing what the function had only buffered, and the messages must run again. The last of a
   * group goes first: were this cut short the other way round, message 1 would run again and message 2 would not.
   */
  async withdrawProvisional(): Promise<void> {
    const withdraw = async (groupId: string): Promise<void> => {
      for (const delivery of this.provisional.filter((one) => one.groupId === groupId).reverse()) {
        if (!(await this.write(delivery, { settled: undefined }, this.deadline.closeUntil))) return;
      }
    };
    await Promise.all([...new Set(this.provisional.map(({ groupId }) => groupId))].map(withdraw));
  }

  /** A damaged row is forgotten, which costs its message extra runs at worst, and the next write replaces it. */
  private open(delivery: Delivery, row: Row | undefined, instructionRow: Row | undefined): void {
    const history = parseHistory(row);
    if (!history) this.calls.report.warn('its ledger row is damaged, so its attempts are counted afresh', delivery);
    this.stage(delivery, history ?? { ...NO_HISTORY, version: row?.version ?? 0 });

    const instruction = parseInstruction(instructionRow);
    if (instruction) this.instructions.set(delivery, instruction);
    const body = instruction?.body;
    if (body !== undefined)
      this.mendedCopies.set(delivery, { ...delivery, body, record: { ...delivery.record, body } });
  }

  /** Two things on one message's row are about its neighbours in the group. */
  private shareWithin(group: Group): void {
    const vouchedFor = group.flatMap((delivery) => this.historyOf(delivery).vouchesFor ?? []);
    let singly: true | undefined;
    for (const delivery of group) {
      const history = this.historyOf(delivery);
      singly ??= history.singly;
      if (singly) this.stage(delivery, { ...history, singly });
      if (vouchedFor.includes(delivery.id)) this.stage(delivery, { ...history, settled: true });
    }
  }

  private handedBackNow(head: Delivery): Pick<History, 'handedBack' | 'woken'> {
    return { handedBack: { receive: head.receiveCount, at: this.now() }, woken: undefined };
  }

  private async write(
    delivery: Delivery,
    changes: Partial<History>,
    until = this.deadline.recordUntil,
  ): Promise<boolean> {
    const before = this.historyOf(delivery);
    const version = changes.version ?? Math.max(before.version + 1, delivery.receiveCount * VERSIONS_PER_RECEIVE);
    const ahead = this.unconfirmed
      .filter((one) => one.groupId === delivery.groupId && one !== delivery)
      .map(({ id }) => id);
    const history = { ...before, ...changes, version, ...(ahead.length > 0 && { vouchesFor: ahead }) };
    this.stage(delivery, history);
    const row = toHistoryRow(this.calls.platform.queueName, delivery, history);
    const result = await this.calls.writeRow(until, 'write-ledger', row, delivery);
    if (result === 'stored') return true;
    if (result === 'outdated') this.calls.report.awsFault('write-ledger', delivery, 'its row has a later version');
    this.hasFailedToWrite = true;
    if (history.settled) this.unconfirmed.push(delivery);
    return false;
  }

  private now(): number {
    return this.calls.platform.clock.now();
  }
}
