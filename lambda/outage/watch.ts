import type { Delivery, Group } from '../core/delivery.js';
import { type History, isSpared } from '../core/history.js';
import type { FirstFailure, OutageRecord } from '../core/outage.js';
import type { BoundHook, CheckDetails } from '../core/user-code.js';
import { describe, patternOf, shortened } from '../errors/index.js';
import type { Charge } from '../policy/charge.js';
import type { Ruling } from '../policy/decision.js';
import type { Policy } from '../policy/policy.js';
import { type CheckSurroundings, checkHealth, type Health, needsCheckFirst } from './check.js';
import type { RecentRuns } from './recent-runs.js';
import { withAnswer, withRuns } from './record.js';
import { OutageRow } from './row.js';
import { columnOf, type Failing, rule } from './rule.js';

/** Enough of an error to tell causes apart, in a row that may list many. */
const CAUSE_LENGTH = 200;
/** One crash in a health check may be chance. After a second in a row, the message does without the check. */
const MAX_CHECK_CRASHES = 2;

interface Surroundings extends CheckSurroundings {
  readonly policy: Policy;
  readonly recent: RecentRuns;
  readonly healthCheck: BoundHook<CheckDetails> | undefined;
}

/** Gathers, in one invocation, what `rule.ts` needs to know, and passes on what other invocations will need. */
export class OutageWatch {
  readonly row: OutageRow;
  private readonly failures: FirstFailure[] = [];
  /** It has seen something that is worth reading the row for. */
  private hasNews = false;

  constructor(private readonly around: Surroundings) {
    this.row = new OutageRow(around.calls, around.deadline);
  }

  healthCheckFor({ checkCrashes = 0 }: History): BoundHook<CheckDetails> | undefined {
    return checkCrashes < MAX_CHECK_CRASHES ? this.around.healthCheck : undefined;
  }

  async checkBeforeRun(delivery: Delivery, history: History): Promise<Health | undefined> {
    const healthCheck = needsCheckFirst(this.around.policy, history) ? this.healthCheckFor(history) : undefined;
    return healthCheck && checkHealth(this.around, healthCheck, delivery);
  }

  noteSuccess({ groupId }: Delivery, { firstFailedAt, spared }: History, at: number): void {
    const success = { at, groupId, hadFailed: firstFailedAt !== undefined, wasSpared: Boolean(spared) };
    if (this.around.recent.addSuccess(success)) this.hasNews = true;
  }

  /** For the first of `messages`, which has failed. `history` is without this failure. */
  async ruleOn(messages: Group, history: History, charge: Charge, healthBefore?: Health): Promise<Ruling> {
    const { calls, policy } = this.around;
    const [head] = messages;
    if (!policy.outage || !charge.canBeSpared) return 'count';
    this.noteFailure(head, history, charge);
    if (!charge.isLast && !isSpared(history)) return 'count';

    const health = await this.healthAfter(head, history, charge, healthBefore);
    const inDoubt = isSpared(history) ? 'error' : 'doubt';
    if (health?.status === 'unanswered') return inDoubt;

    const error = describe(charge.error);
    const message: Failing = {
      messageId: head.id,
      groupId: head.groupId,
      sentAt: head.sentAt,
      firstFailedAt: history.firstFailedAt ?? charge.at,
      cause: shortened(patternOf(error), CAUSE_LENGTH),
      namesAnOutage: charge.namesAnOutage,
      health: health?.status,
      wouldBeHeld: charge.treatment.whenExhausted === 'hold',
      mayHaveFollowers: messages.length > 1 || calls.platform.limits.batchSize === 1,
      patienceMs: policy.outage.patienceMs,
      now: calls.platform.clock.now(),
    };
    this.row.forgetIfStale();
    const ruled = await this.row.update((stored) => {
      const record = this.withNews(stored);
      const answer = rule(record, message);
      return { answer, record: withAnswer(record, answer, message, error) };
    });
    if (!ruled) return health ? (health.status === 'up' ? 'count' : 'health-check') : inDoubt;

    if (health?.status === 'down' && columnOf(ruled.record, message) === 'others-succeed') {
      calls.report.warn(`healthCheck fails while other runs succeed: ${describe(health.error)}`, head);
    }
    // Several invocations can find that it is time to give up. Only the one whose record is stored does.
    if (ruled.answer === 'give-up') return ruled.isStored ? 'count' : 'breadth';
    return ruled.answer;
  }

  /** Tells the queue's row what this invocation has seen, if there is anything or if it has read the row anyway. */
  async flush(): Promise<void> {
    if (!this.hasNews && !this.row.isKnown) return;
    await this.row.update((stored) => ({ record: this.withNews(stored) }));
  }

  /** Most messages that fail once succeed next time. So a first failure is offered from the second on, unless that is the last. */
  private noteFailure({ id, groupId }: Delivery, { firstFailedAt }: History, { at, treatment }: Charge): void {
    this.around.recent.addFailure(at);
    if (firstFailedAt === undefined && treatment.attempts !== 2) return;
    this.failures.push({ messageId: id, groupId, at: firstFailedAt ?? at });
    this.hasNews = true;
  }

  private withNews(stored: OutageRecord): OutageRecord {
    const { calls, recent } = this.around;
    this.hasNews = false;
    return withRuns(stored, this.failures, recent.successes, calls.platform.clock.now());
  }

  private async healthAfter(
    head: Delivery,
    history: History,
    { error, reason }: Charge,
    before: Health | undefined,
  ): Promise<Health | undefined> {
    const healthCheck = this.healthCheckFor(history);
    // Where it cannot be asked any more, its last answer stands.
    if (!healthCheck)
      return this.around.healthCheck && isSpared(history) ? { status: 'down', error: 'it crashed' } : undefined;
    if (before && reason === 'timed-out') return before;
    const after = await checkHealth(this.around, healthCheck, head, reason === 'crashed' ? undefined : error);
    return after.status === 'unanswered' ? (before ?? after) : after;
  }
}
