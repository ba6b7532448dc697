import type { Group } from '../core/delivery.js';
import { InvalidBody } from '../core/errors.js';
import type { History } from '../core/history.js';
import { describe, shortened } from '../core/thrown.js';
import { REASONS, type Reason, type Verdict } from '../core/verdict.js';
import { isLastReceive } from '../policy/budget.js';
import type { Count } from '../policy/decide.js';
import { type HandBack, handBack, handBackAfterFault, handedBackNow } from './hand-back.js';
import { callHook } from './hooks.js';
import type { Invocation } from './invocation.js';

/** The failure behind a verdict, when it happened in this invocation. */
interface LastRun {
  readonly error: unknown;
  readonly count: Count;
  readonly runaway: boolean;
}

export function toVerdict<Data>(
  { platform }: Invocation<Data>,
  reason: Reason,
  error: unknown,
  { attempts }: History,
): Verdict {
  const detail = reason === 'invalid-body' && error instanceof InvalidBody ? error.detail : undefined;
  const text = detail ? shortened(`${describe(error)}: ${detail}`) : describe(error);
  return { reason, error: text, attempts, at: new Date(platform.clock.now()).toISOString() };
}

/**
 * Records the verdict on the first of `messages`, sends it to the dead-letter queue and marks it settled. If that is
 * interrupted, the next receive finds the verdict and takes it from there, without another run.
 */
export async function deadLetter<Data>(
  invocation: Invocation<Data>,
  messages: Group,
  verdict: Verdict,
  lastRun?: LastRun,
): Promise<HandBack | undefined> {
  const { books, deadline, options, platform, report } = invocation;
  const [delivery] = messages;
  const canReturn = !isLastReceive(messages, platform.limits);

  const recorded = await books.write(delivery, { verdict, ...handedBackNow(invocation, delivery) });
  const runaway = lastRun?.runaway;
  if (canReturn && !recorded) return { ...handBackAfterFault(invocation, messages), runaway };
  if (runaway || (canReturn && platform.clock.now() >= deadline.workUntil)) {
    report.handedBack(messages, 'its dead letter is sent on the next receive');
    return { ...handBack(invocation, messages), runaway };
  }
  if (!(await books.sendDeadLetter(delivery, verdict))) return handBackAfterFault(invocation, messages);
  await books.write(delivery, { settled: true });

  const { reason, attempts } = verdict;
  // What a schema said can quote the body, so it stays out of the log.
  const recalled = reason === 'invalid-body' ? REASONS[reason] : verdict.error;
  report.deadLettered(delivery, lastRun ? lastRun.error : recalled, lastRun?.count, verdict);
  const error = lastRun ? lastRun.error : new Error(verdict.error);
  const hookRanAway = await callHook(invocation, delivery, options.onDeadLetter, { error, reason, attempts });
  return hookRanAway ? { ...handBack(invocation, messages), runaway: true } : undefined;
}
