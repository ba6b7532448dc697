import type { Deadline } from '../core/deadline.js';
import { type Delivery, type Group, isFirstReceive } from '../core/delivery.js';
import { type History, NO_HISTORY } from '../core/history.js';
import type { Platform } from '../core/platform.js';
import { type Verdict, withoutVerdict, withVerdict } from '../core/verdict.js';
import { type Call, persist } from '../store/retry-until.js';
import type { Reporter } from '../telemetry/reporter.js';

/** Versions rise with the receive count, so a write left over from an earlier receive always loses. */
const VERSIONS_PER_RECEIVE = 100;

/** One invocation's dealings with SQS and the ledger. A call that fails is reported, and its result says so. */
export class Bookkeeper {
  hasFailedToWrite = false;
  hasRepeatedCalls = false;
  /** Settled, though their rows may not say so. */
  private readonly unrecorded: Delivery[] = [];
  private readonly histories = new Map<Delivery, History>();

  constructor(
    private readonly platform: Platform,
    private readonly deadline: Deadline,
    private readonly report: Reporter,
  ) {}

  history(delivery: Delivery): History {
    return this.histories.get(delivery) ?? NO_HISTORY;
  }

  /** Changes the history for this invocation only. The next `write` stores it. */
  note(delivery: Delivery, history: History): void {
    this.histories.set(delivery, history);
  }

  /** Reads the history of each message that was received before. Returns the groups for which that failed. */
  async read(groups: readonly Group[]): Promise<Group[]> {
    if (groups.every(isFirstReceive)) return [];
    const known = groups.flat().filter(({ receiveCount }) => receiveCount > 1);
    const failed = await this.try(
      'read the ledger',
      known,
      this.deadline.readUntil,
      async ({ ledger }, asked, signal) => {
        const ids = asked.map(({ id }) => id);
        const found = await ledger.read(ids, signal);
        // A reply can arrive after its call was given up, and after this invocation has moved on.
        signal.throwIfAborted();
        const unread = new Map<number, string>();
        for (const [index, delivery] of asked.entries()) {
          const history = found.get(delivery.id);
          if (history) this.note(delivery, history);
          else unread.set(index, 'DynamoDB left keys unprocessed');
        }
        return unread;
      },
    );
    const vouchedFor = known.flatMap((delivery) => this.history(delivery).vouchesFor ?? []);
    for (const delivery of known) {
      if (vouchedFor.includes(delivery.id)) this.note(delivery, { ...this.history(delivery), settled: true });
    }
    return groups.filter((group) => group.some((delivery) => failed.includes(delivery)));
  }

  async write(delivery: Delivery, changes: Partial<History>, until = this.deadline.recordUntil): Promise<boolean> {
    const before = this.history(delivery);
    const version = Math.max(before.version + 1, delivery.receiveCount * VERSIONS_PER_RECEIVE);
    const ahead = this.unrecorded.filter(({ groupId }) => groupId === delivery.groupId).map(({ id }) => id);
    const history = { ...before, ...changes, version, ...(ahead.length > 0 && { vouchesFor: ahead }) };
    this.note(delivery, history);
    const failed = await this.try('write to the ledger', [delivery], until, ({ ledger }, _, signal) =>
      ledger.write(delivery.id, history, signal),
    );
    this.hasFailedToWrite ||= failed.length > 0;
    if (history.settled) this.unrecorded.push(...failed);
    return failed.length === 0;
  }

  async sendDeadLetter(delivery: Delivery, verdict: Verdict): Promise<boolean> {
    const { id, groupId, body } = delivery;
    const attributes = withVerdict(body, withoutVerdict(delivery.attributes), {
      ...verdict,
      queue: this.platform.queueName,
    });
    const failed = await this.try('send a dead letter', [delivery], this.deadline.recordUntil, ({ queue }, _, signal) =>
      queue.sendDeadLetter({ groupId, body, attributes, deduplicationId: id }, signal),
    );
    return failed.length === 0;
  }

  /** Hides each message until its time. Returns those for which that may have failed. */
  hide(visibleAt: ReadonlyMap<Delivery, number>, until: number): Promise<readonly Delivery[]> {
    return this.try('set visibility', [...visibleAt.keys()], until, ({ queue }, deliveries, signal) => {
      const now = this.platform.clock.now();
      const changes = deliveries.map((delivery) => ({
        receiptHandle: delivery.receiptHandle,
        seconds: Math.max(Math.ceil(((visibleAt.get(delivery) ?? now) - now) / 1000), 0),
      }));
      return queue.changeVisibility(changes, signal);
    });
  }

  /** Returns the messages that may still be in the queue. */
  delete(deliveries: readonly Delivery[], until: number): Promise<readonly Delivery[]> {
    return this.try('delete messages', deliveries, until, ({ queue }, asked, signal) => queue.delete(asked, signal));
  }

  private async try(
    what: string,
    all: readonly Delivery[],
    until: number,
    call: Call<Delivery>,
  ): Promise<readonly Delivery[]> {
    const { items, tries, cause } = await persist(this.platform, all, until, call);
    this.hasRepeatedCalls ||= tries > 1;
    if (items[0]) this.report.awsFault(what, items[0], cause);
    return items;
  }
}
