import type { Group } from '../core/delivery.js';
import type { Failure } from '../core/history.js';
import { describe } from '../core/thrown.js';
import type { DeadLetterDetails } from '../core/user-code.js';
import type { Verdict } from '../core/verdict.js';
import { isLastReceive } from '../policy/budget.js';
import type { Decision } from '../policy/decision.js';
import type { NewWait } from '../store/ledger.js';
import { type HandBack, handBack, handBackAfterFault } from './hand-back.js';
import { callHook } from './hooks.js';
import { type Invocation, situationOf } from './invocation.js';

const WAIT_STATES = { retry: 'retrying', postpone: 'postponed', spare: 'spared', hold: 'held' } as const;

type NoSuccess = Exclude<Decision, { outcome: 'succeed' }>;

/** A settled message lets its followers start. One that is handed back takes them along. */
export type Result = 'settled' | HandBack;

/** Carries out a decision about the first of `messages`. */
export function settle(invocation: Invocation, messages: Group, decision: Decision): Result | Promise<Result> {
  if (decision.outcome !== 'succeed') return settleOtherwise(invocation, messages, decision);
  invocation.report.succeeded();
  // Most successes write nothing, and their followers need not wait.
  return invocation.ledger.recordSuccess(messages[0], decision.record)?.then(() => 'settled') ?? 'settled';
}

async function settleOtherwise(invocation: Invocation, messages: Group, decision: NoSuccess): Promise<Result> {
  const result = await apply(invocation, messages, decision);
  // Even a settled message comes back while work for it goes on, so that no follower can overtake that work.
  return result === 'settled' && invocation.runaways.has(messages[0]) ? handBack(invocation, messages) : result;
}

async function apply(invocation: Invocation, messages: Group, decision: NoSuccess): Promise<Result> {
  const { hooks, ledger, report } = invocation;
  const [head] = messages;
  if ('failure' in decision && decision.failure) ledger.stage(head, decision.failure.history);

  switch (decision.outcome) {
    case 'acknowledge':
      report.acknowledged(head);
      return 'settled';

    case 'retry':
    case 'postpone':
    case 'spare': {
      const { failure, outcome, waitSeconds } = decision;
      const { error, attempt, attempts, history } = failure;
      const result = await wait(invocation, messages, toWait(outcome, failure), waitSeconds);
      report.waiting(head, WAIT_STATES[outcome], failure, waitSeconds);
      // A crash threw nothing that the hook could be given.
      if (!history.crashes) await callHook(invocation, head, hooks.onRetry, { error, attempt, attempts, waitSeconds });
      return result;
    }

    case 'hold': {
      const { failure, verdict, waitSeconds } = decision;
      ledger.stage(head, { ...failure.history, held: verdict });
      const result = await wait(
        invocation,
        messages,
        { ...toWait('hold', failure), error: verdict.error },
        waitSeconds,
      );
      await ledger.recordBody(head);
      report.held(head, verdict, waitSeconds, failure);
      await callHook(invocation, head, hooks.onHold, detailsOf(verdict, failure));
      return result;
    }

    case 'keep-waiting': {
      const { held } = ledger.historyOf(head);
      if (held) report.held(head, held, decision.waitSeconds);
      else report.handedBack(messages, 'early');
      return wait(invocation, messages, decision.wait, decision.waitSeconds);
    }

    case 'discard':
      report.discarded(head, decision.failure);
      await ledger.recordSettled(head);
      await callHook(invocation, head, hooks.onDiscard, { error: decision.failure.error });
      return 'settled';

    case 'dead-letter':
      return deadLetter(invocation, messages, decision.verdict, decision.failure);

    case 'hand-back': {
      report.handedBack(messages, decision.cause);
      if (decision.history) ledger.stage(head, decision.history);
      const isDone = decision.staysUnexplained || (await ledger.recordHandBack(head));
      return (isDone ? handBack : handBackAfterFault)(invocation, messages);
    }
  }
}

type WaitCause = Omit<NewWait, 'until' | 'giveUpAt'>;

function toWait(outcome: keyof typeof WAIT_STATES, { error, attempt, attempts }: Failure): WaitCause {
  return { state: WAIT_STATES[outcome], error: describe(error), attempt, attempts };
}

async function wait(invocation: Invocation, messages: Group, cause: WaitCause, seconds: number): Promise<HandBack> {
  const { budget, now } = situationOf(invocation, messages);
  const [until, giveUpAt] = [Math.floor(now + seconds * 1000), Math.floor(now + budget.spareSeconds * 1000)];
  if (await invocation.ledger.recordWait(messages, { ...cause, until, giveUpAt }))
    return handBack(invocation, messages, seconds);
  // No operator can see a hold that is not on record, so that one comes back soon to be recorded.
  return handBackAfterFault(invocation, messages, cause.state === 'held' ? 0 : seconds);
}

/**
 * Records the verdict, sends the dead letter, and records that. If this is interrupted, the next receive finds the
 * verdict and takes it from there, without another run.
 */
async function deadLetter(
  invocation: Invocation,
  messages: Group,
  verdict: Verdict,
  failure?: Failure,
): Promise<Result> {
  const { deadline, hooks, ledger, platform, queue, report, runaways } = invocation;
  const [head] = messages;
  const canReturn = !isLastReceive(messages, platform.limits);

  const recorded = await ledger.recordVerdict(head, verdict);
  if (canReturn && !recorded) return handBackAfterFault(invocation, messages);
  if (runaways.has(head) || (canReturn && platform.clock.now() >= deadline.workUntil)) {
    report.handedBack(messages, 'dead-letter-next');
    return handBack(invocation, messages);
  }
  const isSent = await queue.sendDeadLetter(head, verdict, deadline.recordUntil);
  if (!isSent) return handBackAfterFault(invocation, messages);
  await ledger.recordSettled(head);

  report.deadLettered(head, verdict, failure);
  await callHook(invocation, head, hooks.onDeadLetter, detailsOf(verdict, failure));
  return 'settled';
}

/** After a crash, or when the failure was in an earlier invocation, a hook gets an `Error` that describes it. */
function detailsOf({ error, reason, attempts }: Verdict, failure?: Failure): Omit<DeadLetterDetails, 'signal'> {
  return { error: failure && !failure.history.crashes ? failure.error : new Error(error), reason, attempts };
}
