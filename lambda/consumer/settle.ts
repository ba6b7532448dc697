import type { Group } from '../core/delivery.js';
import type { Failure, Waiting } from '../core/history.js';
import type { DeadLetterDetails } from '../core/user-code.js';
import type { Verdict } from '../core/verdict.js';
import { describe } from '../errors/index.js';
import { isLastReceive } from '../policy/budget.js';
import type { Decision } from '../policy/decision.js';
import { type HandBack, handBack, handBackAfterFault } from './hand-back.js';
import { callHook } from './hooks.js';
import { type Invocation, situationOf } from './invocation.js';

/** A settled message lets its followers start. One that is handed back takes them along. */
export type Result = 'settled' | HandBack;

type Of<Outcome> = Decision & { readonly outcome: Outcome };

const STATE_AFTER = { retry: 'retrying', postpone: 'postponed', spare: 'spared' } as const;

/** Carries out a decision about the first of `messages`, which ends up settled or handed back. */
export function settle(invocation: Invocation, messages: Group, decision: Decision): Result | Promise<Result> {
  const { ledger, report } = invocation;
  const [head] = messages;
  if ('failure' in decision && decision.failure) ledger.stage(head, decision.failure.history);

  switch (decision.outcome) {
    case 'succeed':
      report.succeeded();
      // Most successes write nothing, and their followers need not wait.
      return ledger.recordSuccess(head, decision.record)?.then(() => 'settled') ?? 'settled';
    case 'acknowledge':
      report.acknowledged(head);
      return 'settled';
    case 'retry':
    case 'postpone':
    case 'spare':
      return runAgainLater(invocation, messages, decision);
    case 'hold':
      return hold(invocation, messages, decision);
    case 'keep-waiting':
      return keepWaiting(invocation, messages, decision);
    case 'hand-back':
      return returnFree(invocation, messages, decision);
    case 'discard':
      return discard(invocation, messages, decision);
    case 'dead-letter':
      return deadLetter(invocation, messages, decision);
  }
}

async function runAgainLater(
  invocation: Invocation,
  messages: Group,
  decision: Of<keyof typeof STATE_AFTER>,
): Promise<HandBack> {
  const { failure, outcome, waitSeconds } = decision;
  const { error, attempt, attempts } = failure;
  const [head, state] = [messages[0], STATE_AFTER[outcome]];
  const result = await wait(invocation, messages, { state, error: describe(error), attempt, attempts }, waitSeconds);
  invocation.report.waiting(head, state, failure, waitSeconds, decision.sign);
  // A crash threw nothing that the hook could be given.
  if (!failure.isCrash)
    await callHook(invocation, head, invocation.hooks.onRetry, { error, attempt, attempts, waitSeconds });
  return result;
}

async function hold(invocation: Invocation, messages: Group, decision: Of<'hold'>): Promise<HandBack> {
  const { hooks, ledger, report } = invocation;
  const { failure, verdict, waitSeconds } = decision;
  const { attempt, attempts } = failure;
  const [head] = messages;
  ledger.stage(head, { ...failure.history, held: verdict });
  const result = await wait(
    invocation,
    messages,
    { state: 'held', error: verdict.error, attempt, attempts },
    waitSeconds,
  );
  await ledger.recordBody(head);
  report.held(head, verdict, waitSeconds, failure);
  await callHook(invocation, head, hooks.onHold, detailsOf(verdict, failure));
  return result;
}

function keepWaiting(invocation: Invocation, messages: Group, decision: Of<'keep-waiting'>): Promise<HandBack> {
  const { held } = invocation.ledger.historyOf(messages[0]);
  if (held) invocation.report.held(messages[0], held, decision.waitSeconds);
  else invocation.report.handedBack(messages, 'early');
  return wait(invocation, messages, decision.wait, decision.waitSeconds);
}

async function returnFree(invocation: Invocation, messages: Group, decision: Of<'hand-back'>): Promise<HandBack> {
  const { ledger, report } = invocation;
  report.handedBack(messages, decision.cause);
  if (decision.history) ledger.stage(messages[0], decision.history);
  const isDone = decision.staysUnexplained || (await ledger.recordHandBack(messages[0]));
  return (isDone ? handBack : handBackAfterFault)(invocation, messages);
}

async function discard(invocation: Invocation, messages: Group, { failure }: Of<'discard'>): Promise<Result> {
  const [head] = messages;
  invocation.report.discarded(head, failure);
  await invocation.ledger.recordSettled(head);
  await callHook(invocation, head, invocation.hooks.onDiscard, { error: failure.error });
  return letFollowersStart(invocation, messages);
}

/**
 * Records the verdict, sends the dead letter, and records that. If this is interrupted, the next receive finds the
 * verdict and takes it from there, without another run.
 */
async function deadLetter(invocation: Invocation, messages: Group, decision: Of<'dead-letter'>): Promise<Result> {
  const { deadline, hooks, ledger, platform, queue, report, runaways } = invocation;
  const { failure, verdict } = decision;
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
  return letFollowersStart(invocation, messages);
}

/**
 * Even a settled message comes back while its run or hook is a runaway, so that no follower can overtake that work. On
 * its last receive the backstop then takes it, with any follower that is on its own last: a lesser harm than disorder.
 */
function letFollowersStart(invocation: Invocation, messages: Group): Result {
  return invocation.runaways.has(messages[0]) ? handBack(invocation, messages) : 'settled';
}

type WaitCause = Pick<Waiting, 'state' | 'error' | 'attempt' | 'attempts'>;

async function wait(invocation: Invocation, messages: Group, cause: WaitCause, seconds: number): Promise<HandBack> {
  const { budget, now } = situationOf(invocation, messages);
  const [until, giveUpAt] = [Math.floor(now + seconds * 1000), Math.floor(now + budget.spareSeconds * 1000)];
  const recorded = await invocation.ledger.recordWait(messages, { ...cause, until, giveUpAt });
  if (recorded) return handBack(invocation, messages, seconds);
  // No operator can see a hold that is not on record, so that one comes back soon to be recorded.
  return handBackAfterFault(invocation, messages, cause.state === 'held' ? 0 : seconds);
}

/** After a crash, or when the failure was in an earlier invocation, a hook gets an `Error` that describes it. */
function detailsOf({ error, reason, attempts }: Verdict, failure?: Failure): Omit<DeadLetterDetails, 'signal'> {
  return { error: failure && !failure.isCrash ? failure.error : new Error(error), reason, attempts };
}
