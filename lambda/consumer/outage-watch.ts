import type { Deadline } from '../core/deadline.js';
import type { Delivery } from '../core/delivery.js';
import type { History } from '../core/history.js';
import { type OutageRecord, type Success, withSuccess } from '../core/outage.js';
import type { Abortable, HealthCheck } from '../core/user-code.js';
import type { Charge } from '../policy/charge.js';
import {
  bringUpToDate,
  endOutage,
  isCheckDoubtful,
  isOwedAttempts,
  type Ruling,
  ruleOnLastFailure,
  withEvidence,
} from '../policy/outage.js';
import type { Policy } from '../policy/policy.js';
import type { Calls } from '../store/calls.js';
import { OutageRows } from '../store/outage-rows.js';
import type { Supervisor } from '../supervisor/supervisor.js';
import type { Memory } from './memory.js';

/** The most time that one change of the record may take, and that a health check may take. */
const UPDATE_MS = 3_000;
const CHECK_MS = 5_000;
/** A change that loses to another invocation's is made again on a fresh read. */
const MAX_ROUNDS = 4;

interface Surroundings {
  readonly policy: Policy;
  readonly memory: Memory;
  readonly calls: Calls;
  readonly deadline: Deadline;
  readonly supervisor: Supervisor;
}

/** Gathers the evidence on which `policy/outage.ts` rules, from one invocation's runs and from the ledger. */
export class OutageWatch {
  readonly rows: OutageRows;
  /** This invocation's changes of the record, one after another, so that they do not defeat each other. */
  private updates: Promise<unknown> = Promise.resolve();
  private hasToldOfSuccess = false;

  constructor(private readonly around: Surroundings) {
    this.rows = new OutageRows(around.calls);
  }

  /** Resolves when all that was noted in the background is stored, or given up. */
  flush(): Promise<unknown> {
    return this.updates;
  }

  /** Tells the ledger only if this process has seen a failure, or this batch's read showed one. */
  noteSuccess(delivery: Delivery, history: History, startedAt: number): void {
    const { memory, policy } = this.around;
    if (!policy.outage) return;
    const success = { startedAt, groupId: delivery.groupId };
    const stored = this.rows.record;
    if (startedAt > (memory.lastSuccess?.startedAt ?? 0)) memory.lastSuccess = success;

    const isNewsHere = startedAt > (memory.failedAt ?? Infinity);
    const isNewsThere = stored?.evidence.some(({ at }) => at > (stored.success?.startedAt ?? 0)) || stored?.outage;
    if (isNewsHere || (isNewsThere && !this.hasToldOfSuccess)) {
      if (isNewsHere) memory.failedAt = undefined;
      this.hasToldOfSuccess = true;
      void this.inTurn(() => this.rows.recordSuccess(success, this.timeFor(UPDATE_MS)));
    }
    if (stored?.outage) void this.inTurn(() => this.closeIfOver(delivery, history, success));
  }

  /** Only a last attempt waits for the ledger. For any other, what was read with the batch will do. */
  async ruleOn(delivery: Delivery, history: History, charge: Charge): Promise<Ruling> {
    const { memory, policy } = this.around;
    if (!policy.outage || !charge.canBeSpared) return 'count';
    const { healthCheck, patienceMs } = policy.outage;
    memory.failedAt = charge.at;

    // Each failure offers the message's first again, in case the write of that one was lost.
    const first = { messageId: delivery.id, groupId: delivery.groupId, at: history.firstFailedAt ?? charge.at };
    const addEvidence = (record: OutageRecord): OutageRecord => (healthCheck ? record : withEvidence(record, first));
    if (!charge.isLast) {
      const known = this.rows.record && this.upToDate(this.rows.record);
      if (!healthCheck) void this.inTurn(() => this.update((record) => ['count', addEvidence(record)]));
      return known && isOwedAttempts(known, history) ? 'restore' : 'count';
    }

    const isHealthy = healthCheck && (await this.check(delivery, healthCheck));
    const failure = { groupId: delivery.groupId, history, error: charge.error, isHealthy, patienceMs };
    const ruling = await this.inTurn(async () => {
      // What was read before the run is as old as the run was long.
      this.rows.record = undefined;
      return this.update((record) => ruleOnLastFailure(addEvidence(record), { ...failure, now: this.now() }));
    });
    if (this.rows.record && isCheckDoubtful(this.upToDate(this.rows.record), { ...failure, now: this.now() })) {
      this.around.calls.report.warn('healthCheck fails while other runs succeed, so it may be broken', delivery);
    }
    return ruling ?? (isHealthy === false ? 'spare' : 'doubt');
  }

  /** A success ends an outage by itself. Under a health check it only prompts the check, if the message was spared. */
  private async closeIfOver(delivery: Delivery, { sparedSince }: History, success: Success): Promise<void> {
    const healthCheck = this.around.policy.outage?.healthCheck;
    if (!this.rows.record?.outage || (healthCheck && sparedSince === undefined)) return;
    const isHealthy = healthCheck && (await this.check(delivery, healthCheck));
    await this.update((record) => ['count', isHealthy ? endOutage(record, this.now()) : record], success);
  }

  /** Applies `change` to the record, and stores the result if that differs. Returns nothing if it cannot. */
  private async update(
    change: (record: OutageRecord) => [Ruling, OutageRecord],
    success?: Success,
  ): Promise<Ruling | undefined> {
    const { rows } = this;
    const until = this.timeFor(UPDATE_MS);
    let ruling: Ruling | undefined;
    for (let round = 0; round < MAX_ROUNDS && (round === 0 || this.now() < until); round++) {
      if (!rows.record) await rows.read(until);
      if (!rows.record) break;
      const stored = rows.record;
      const current = this.upToDate(stored, success);
      const [found, next] = change(current);
      // A success alone, or evidence that it disproves, is not worth a write.
      const isSame =
        next.outage === stored.outage && JSON.stringify(next.evidence) === JSON.stringify(current.evidence);
      if (isSame) return found;
      if (await rows.replaceRecord(next, until)) {
        this.around.calls.report.outageChanged(stored, next);
        return found;
      }
      // Giving up is for the one invocation whose write is stored. Any other ruling stands without its write.
      ruling = found === 'count' && next.outage?.gaveUp !== stored.outage?.gaveUp ? 'spare' : found;
    }
    return ruling;
  }

  /** Throwing, returning false and taking too long all mean "down". */
  private async check({ id }: Delivery, healthCheck: HealthCheck): Promise<boolean> {
    let answer: unknown;
    const work = async ({ signal }: Abortable): Promise<void> => {
      answer = await healthCheck({ signal });
    };
    const ending = await this.around.supervisor.run({ messageIds: [id] }, work, this.timeFor(CHECK_MS));
    return ending.kind === 'returned' && answer !== false;
  }

  private upToDate(record: OutageRecord, success = this.around.memory.lastSuccess): OutageRecord {
    return bringUpToDate(withSuccess(record, success), this.now());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.updates.then(work);
    this.updates = result;
    return result;
  }

  /** `ms` from now, but at most a third of the time that is left: the message's own write comes after. */
  private timeFor(ms: number): number {
    return this.now() + Math.min(ms, (this.around.deadline.recordUntil - this.now()) / 3);
  }

  private now(): number {
    return this.around.calls.platform.clock.now();
  }
}
