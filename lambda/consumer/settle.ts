import type { Delivery, Group } from '../core/delivery.js';
import { isRunaway } from '../core/ending.js';
import type { Failure } from '../core/history.js';
import { describe } from '../core/thrown.js';
import type { Abortable } from '../core/user-code.js';
import type { Verdict } from '../core/verdict.js';
import { isLastReceive } from '../policy/budget.js';
import type { Decision, WaitOutcome } from '../policy/decision.js';
import { type HandBack, handBack, handBackAfterFault } from './hand-back.js';
import { type BoundHook, type Invocation, situationOf } from './invocation.js';

const WAIT_STATES = { retry: 'retrying', postpone: 'postponed', spare: 'spared' } as const;

/** A settled message lets its followers start. One that is handed back takes them along. */
export type Result = 'settled' | HandBack;

/** Carries out a decision about the first of `messages`. `runaway` says that its run is still going. */
export async function settle(
  invocation: Invocation,
  messages: Group,
  decision: Decision,
  runaway = false,
): Promise<Result> {
  const turn = new Settlement(invocation, messages, runaway);
  const result = await turn.apply(decision);
  if (!turn.runaway) return result;
  // Even a settled message comes back while work for it goes on, so that no follower can overtake that work.
  return { ...(result === 'settled' ? handBack(invocation, messages) : result), runaway: true };
}

class Settlement {
  private readonly head: Delivery;

  constructor(
    private readonly invocation: Invocation,
    private readonly messages: Group,
    public runaway: boolean,
  ) {
    [this.head] = messages;
  }

  async apply(decision: Decision): Promise<Result> {
    const { head, invocation, messages } = this;
    const { hooks, ledger, report } = invocation;
    if ('failure' in decision && decision.failure) ledger.stage(head, decision.failure.history);

    switch (decision.outcome) {
      case 'acknowledge':
        return 'settled';

      case 'succeed':
        report.succeeded();
        if (decision.record) await ledger.recordSettled(head);
        else if (ledger.historyOf(head).wait) await ledger.recordEndOfWait(head);
        return 'settled';

      case 'retry':
      case 'postpone':
      case 'spare':
        return this.wait(WAIT_STATES[decision.outcome], decision.failure, decision.waitSeconds);

      case 'discard':
        report.discarded(head, decision.failure);
        await ledger.recordSettled(head);
        await this.callHook(hooks.onDiscard, { error: decision.failure.error });
        return 'settled';

      case 'dead-letter':
        return this.deadLetter(decision.verdict, decision.failure);

      case 'hand-back':
        report.handedBack(messages, decision.why);
        if (decision.nextRun === 'ordinary' && !(await ledger.recordHandBack(head)))
          return handBackAfterFault(invocation, messages);
        if (decision.nextRun === 'isolated') await ledger.recordSuspicion(head);
        return handBack(invocation, messages);
    }
  }

  private async wait(
    state: (typeof WAIT_STATES)[WaitOutcome],
    failure: Failure,
    waitSeconds: number,
  ): Promise<HandBack> {
    const { head, invocation, messages } = this;
    const { hooks, ledger, report } = invocation;
    const { error, attempt, attempts, history } = failure;
    const { budget, now } = situationOf(invocation, messages);
    const [until, giveUpAt] = [Math.floor(now + waitSeconds * 1000), Math.floor(now + budget.spareSeconds * 1000)];

    const recorded = await ledger.recordWait(messages, {
      state,
      error: describe(error),
      attempt,
      attempts,
      until,
      giveUpAt,
    });
    const result = (recorded ? handBack : handBackAfterFault)(invocation, messages, waitSeconds);
    report.waiting(head, state, failure, waitSeconds);
    // A crash threw nothing that the hook could be given.
    if (!history.crashes) await this.callHook(hooks.onRetry, { error, attempt, attempts, waitSeconds });
    return result;
  }

  /**
   * Records the verdict, sends the dead letter, and records that. If this is interrupted, the next receive finds the
   * verdict and takes it from there, without another run.
   */
  private async deadLetter(verdict: Verdict, failure: Failure | undefined): Promise<Result> {
    const { head, invocation, messages } = this;
    const { deadline, hooks, ledger, platform, queue, report } = invocation;
    const canReturn = !isLastReceive(messages, platform.limits);

    const recorded = await ledger.recordVerdict(head, verdict);
    if (canReturn && !recorded) return handBackAfterFault(invocation, messages);
    if (this.runaway || (canReturn && platform.clock.now() >= deadline.workUntil)) {
      report.handedBack(messages, 'its dead letter is sent on the next receive');
      return handBack(invocation, messages);
    }
    if (!(await queue.sendDeadLetter(head, verdict, deadline.recordUntil)))
      return handBackAfterFault(invocation, messages);
    await ledger.recordSettled(head);

    report.deadLettered(head, verdict, failure);
    const error = failure ? failure.error : new Error(verdict.error);
    await this.callHook(hooks.onDeadLetter, { error, reason: verdict.reason, attempts: verdict.attempts });
    return 'settled';
  }

  /** A hook runs under the same supervision as a message, and can be a runaway too. */
  private async callHook<Details>(hook: BoundHook<Details & Abortable> | undefined, details: Details): Promise<void> {
    if (!hook) return;
    const { deadline, platform, report, supervisor } = this.invocation;
    // After a message that ran to the deadline, its hook gets a share of the reserve.
    const until = Math.max(deadline.workUntil, (platform.clock.now() + deadline.recordUntil) / 2);
    const ending = await supervisor.run(
      { messageId: this.head.id },
      (getSignal) => hook(this.head, { ...details, signal: getSignal() }),
      until,
    );
    if (ending.kind === 'returned') return;
    report.warn(`a hook failed, which does not change the message's fate: ${describe(ending.error)}`, this.head);
    this.runaway ||= isRunaway(ending);
  }
}
