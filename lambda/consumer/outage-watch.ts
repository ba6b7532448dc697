import type { Deadline } from '../core/deadline.js';
import type { Delivery } from '../core/delivery.js';
import type { History } from '../core/history.js';
import { type OutageRecord, type Success, withSuccess } from '../core/outage.js';
import type { HealthCheck } from '../core/user-code.js';
import type { Charge } from '../policy/charge.js';
import type { Ruling } from '../policy/decision.js';
import { bringUpToDate, endOutage, withEvidence } from '../policy/evidence.js';
import {
  isCheckDoubtful,
  isOwedAttempts,
  type LastFailure,
  needsCheckFirst,
  type Ruled,
  ruleInDoubt,
  ruleOnLastFailure,
} from '../policy/outage.js';
import type { Policy } from '../policy/policy.js';
import type { Calls } from '../store/calls.js';
import { OutageRows } from '../store/outage-rows.js';
import type { Supervisor } from '../supervisor/supervisor.js';
import { checkHealth, type Health } from './health-check.js';
import type { Memory } from './memory.js';

/** The most time that one change of the record may take. */
const UPDATE_MS = 3_000;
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
  private healthBeforeRun: Map<Delivery, Health> | undefined;
  /** Set when a spared message has succeeded, so that the health check is asked whether the outage is over. */
  private checkAtEnd: (() => Promise<Health>) | undefined;

  constructor(private readonly around: Surroundings) {
    this.rows = new OutageRows(around.calls);
  }

  /** Resolves when all that was noted in the background is stored, or given up. For when nothing is running. */
  flush(): Promise<unknown> {
    const check = this.checkAtEnd;
    this.checkAtEnd = undefined;
    if (!check) return this.updates;
    return this.inTurn(async () => {
      if ((await check()) === 'up') await this.update((record) => ({ record: endOutage(record, this.now()) }));
    });
  }

  /** The user's check, unless it has crashed the process when it was asked about this message. */
  healthCheckFor(history: History): HealthCheck | undefined {
    return history.checking ? undefined : this.around.policy.outage?.healthCheck;
  }

  checkBeforeRun(delivery: Delivery, history: History): Promise<void> | undefined {
    const healthCheck = this.healthCheckFor(history);
    if (!healthCheck || !needsCheckFirst(this.around.policy, history)) return undefined;
    return checkHealth(this.around, healthCheck, delivery).then((health) => {
      this.healthBeforeRun = (this.healthBeforeRun ?? new Map()).set(delivery, health);
    });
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
      void this.inTurn(() => this.rows.recordSuccess(success, this.until()));
    }
    if (!stored?.outage) return;

    // A success ends an outage by itself, unless a health check declared that.
    const healthCheck = stored.outage.sign === 'health-check' && history.sparedSince && this.healthCheckFor(history);
    if (healthCheck) this.checkAtEnd = () => checkHealth(this.around, healthCheck, delivery);
    else void this.inTurn(() => this.update((record) => ({ record }), success));
  }

  /** Only a last attempt waits for the ledger. For any other, what was read with the batch will do. */
  async ruleOn(delivery: Delivery, history: History, charge: Charge): Promise<Ruling> {
    const { calls, memory, policy } = this.around;
    if (!policy.outage || !charge.canBeSpared) return 'count';
    memory.failedAt = charge.at;

    // Each failure offers the message's first again, in case the write of that one was lost.
    const first = { messageId: delivery.id, groupId: delivery.groupId, at: history.firstFailedAt ?? charge.at };
    if (!charge.isLast) {
      const known = this.rows.record && this.upToDate(this.rows.record);
      void this.inTurn(() => this.update((record) => ({ record: withEvidence(record, first) })));
      return known && isOwedAttempts(known, history) ? 'restore' : 'count';
    }

    const health = await this.healthAfter(delivery, history, charge);
    const isHealthy = health && health === 'up';
    const { patienceMs } = policy.outage;
    const failure: LastFailure = { groupId: delivery.groupId, history, charge, isHealthy, patienceMs, now: this.now() };
    if (health === 'unanswered') return ruleInDoubt({ ...failure, isHealthy: undefined });

    const ruled = await this.inTurn(() => {
      this.rows.forgetIfStale();
      return this.update((record) => ruleOnLastFailure(withEvidence(record, first), failure));
    });
    if (!ruled) return ruleInDoubt(failure);
    if (isCheckDoubtful(ruled.record, failure)) {
      calls.report.warn('healthCheck fails while other runs succeed, so it may be broken', delivery);
    }
    return ruled.isStored ? ruled.ruling : (ruled.unlessStored ?? ruled.ruling);
  }

  private async healthAfter(delivery: Delivery, history: History, { reason }: Charge): Promise<Health | undefined> {
    const healthCheck = this.healthCheckFor(history);
    if (!healthCheck) return undefined;
    const before = this.healthBeforeRun?.get(delivery);
    if (before && reason === 'timed-out') return before;
    const after = await checkHealth(this.around, healthCheck, delivery);
    return after === 'unanswered' ? (before ?? after) : after;
  }

  /** Applies `change` to the record, and stores the result if that differs. Returns nothing if it cannot be read. */
  private async update<Change extends Pick<Ruled, 'record'>>(
    change: (record: OutageRecord) => Change,
    success?: Success,
  ): Promise<(Change & { readonly isStored: boolean }) | undefined> {
    const { rows } = this;
    // Loading the SDK can take a small function longer than the update may.
    await this.around.calls.platform.connect().catch(() => {});
    const until = this.until();
    let changed: Change | undefined;
    for (let round = 0; round < MAX_ROUNDS && (round === 0 || this.now() < until); round++) {
      if (!rows.record) await rows.read(until);
      if (!rows.record) break;
      const stored = rows.record;
      const current = this.upToDate(stored, success);
      changed = change(current);
      const { record } = changed;
      // A success alone, or evidence that it disproves, is not worth a write.
      const isSame =
        record.outage === stored.outage && JSON.stringify(record.evidence) === JSON.stringify(current.evidence);
      if (isSame) return { ...changed, isStored: true };
      const written = await rows.replaceRecord(record, until);
      if (written === 'failed') break;
      if (written === 'stored') {
        this.around.calls.report.outageChanged(stored, record);
        return { ...changed, isStored: true };
      }
    }
    return changed && { ...changed, isStored: false };
  }

  private upToDate(record: OutageRecord, success = this.around.memory.lastSuccess): OutageRecord {
    return bringUpToDate(withSuccess(record, success), this.now());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.updates.then(work);
    this.updates = result;
    return result;
  }

  /** An update takes at most a third of the time that is left, since the message's own write comes after. */
  private until(): number {
    return this.now() + Math.min(UPDATE_MS, (this.around.deadline.recordUntil - this.now()) / 3);
  }

  private now(): number {
    return this.around.calls.platform.clock.now();
  }
}
